import pytest

from bakeoff.api.studies import books_of, plan_study
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.planning import make_plan
from bakeoff.errors import Refused
from bakeoff.models import configured


def load(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text)
    return load_config([tmp_path / "study.yaml"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sede: 1", ["sede", "'seed'"]),
        ("splits: {test_shar: 0.3}", ["splits.test_shar", "'test_share'"]),
        ("splits: {test_share: 20}", ["splits.test_share", "0.9"]),
        ("splits: {folds: 1}", ["splits.folds", "2"]),
        ("cleaning: {learn_from: training}", ["cleaning.learn_from", "'training_rows'"]),
        ("selection: {exclude_pattern: '('}", ["selection.exclude_pattern", "regular expression"]),
        ("models: [srl, xbg]", ["xbg", "'xgb'"]),
        ("models: [srl, srl]", ["twice"]),
        ("settings: {xbg: {}}", ["settings.xbg", "'xgb'"]),
        ("settings: {xgb: {grid: {dept: [1]}}}", ["settings.xgb.grid.dept", "'depth'"]),
        ("settings: {xgb: {grid: {eta: [-1]}}}", ["settings.xgb.grid.eta", "greater than 0"]),
        ("settings: {rf: {grid: {mtry: [haf]}}}", ["settings.rf.grid.mtry", "'half'"]),
        ("settings: {rf: {grid: {mtry: []}}}", ["settings.rf.grid.mtry", "at least 1"]),
        ("settings: {mine: {kind: custom, regressor: no.such}}", ["no.such", "imported"]),
        ("files: {a: {path: a.csv, targt: y}}", ["files.a.targt", "'target'"]),
        ("datasets: [hungaran]", ["hungaran", "'hungarian'"]),
        ("variants: {v: {name: other}}", ["v", "'name'"]),
        ("selection: {rows_below: 2}", ["No dataset"]),
        ("splits: {repeats: 5}\nseed: 7\nsplits: {folds: 5}", ["`splits`", "line 4"]),
        ("settings: {rf: {trees: 5, trees: 6}}", ["`trees`", "second time"]),
        ("models: [srl", ["study.yaml", "cannot be read"]),
    ],
)
def test_a_slip_is_refused_with_its_name_and_the_way_out(tmp_path, text, words):
    with pytest.raises(Refused) as refusal:
        make_plan(load(tmp_path, f"name: mine\n{text}"))
    for word in words:
        assert word in str(refusal.value)


@pytest.mark.parametrize("text", ["seed: 1", "", "name: ../elsewhere", "name: reference"])
def test_a_study_needs_a_plain_name_of_its_own(tmp_path, text):
    with pytest.raises(Refused, match="name"):
        load(tmp_path, text)


def test_a_grid_replaces_the_default_one_whole(tmp_path):
    config = load(tmp_path, "name: a\nsettings: {xgb: {grid: {depth: [1, 2]}}}")
    grid = configured("xgb", config.settings).grid.model_dump()
    assert grid.pop("depth") == [1, 2]
    assert {len(values) for values in grid.values()} == {1}


def test_an_entry_starts_from_the_settings_of_its_kind(tmp_path):
    config = load(tmp_path, "name: a\nsettings: {few: {kind: rf, trees: 7}}")
    settings = configured("few", config.settings)
    assert (settings.trees, settings.grid.mtry) == (7, [2, "half", "all"])


def test_values_from_the_command_line_arrive_as_strings():
    config = load_config([], {"selection": {"cells_below": "null", "rows_below": "500"}})
    assert (config.selection.cells_below, config.selection.rows_below) == (None, 500)


def test_paths_are_relative_to_the_study_file(tmp_path):
    config = load(tmp_path, "name: a\nfolder: out\nsplits: {file: own.csv}")
    assert config.results.resolve() == tmp_path / "out"
    assert config.splits.file.resolve() == tmp_path / "own.csv"


def test_a_study_of_files_starts_from_the_fair_defaults_and_its_own_keys_win(tmp_path):
    files = "name: a\nfiles: {a: {path: a.csv, target: y}}\n"
    for text, is_fair in [(files, True), (f"{files}defaults: paper", False), ("name: a", False)]:
        config = load(tmp_path, text)
        forest, lasso = (configured(name, config.settings) for name in ("rf", "lasso"))
        fair = [not forest.votes, len(forest.grid.min_leaf) > 1, lasso.clip, not lasso.rare_share]
        assert [*fair, not config.cleaning.rare_share] == [is_fair] * 5
    assert load(tmp_path, f"{files}cleaning: {{rare_share: 0.2}}").cleaning.rare_share == 0.2


def test_a_study_will_not_write_over_its_own_input(tmp_path):
    (tmp_path / "scores.csv").write_text("x,y\n")
    load(tmp_path, "name: a\nfolder: .\nfiles: {a: {path: scores.csv, target: y}}")
    plan = plan_study([tmp_path / "study.yaml"])
    with pytest.raises(Refused, match="scores.csv is an input"):
        books_of(plan)
