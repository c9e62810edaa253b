import os
import signal
import time

import pandas as pd
import pytest


def start_until_it_hangs(study):
    """Start a run, and wait until one fit hangs and the others are done."""
    study.add_moody("own", "hang")
    run = study.start("bakeoff", "run", "tiny.yaml", "--cores", 2)
    while not (study.folder / "hanging").exists() or len(study.fits()) < 2:
        assert run.poll() is None, run.communicate()[0]
        time.sleep(0.05)
    return run


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_stopped_run_is_finished_by_the_next_without_repeating_a_fit(study, ending):
    run = start_until_it_hangs(study)
    try:
        assert "Another run" in study.bakeoff("run", code=2)
        assert run.poll() is None
    finally:
        os.killpg(run.pid, ending)
        run.communicate()
    study.set_mood("own", "")

    assert study.refitted_by(lambda: study.bakeoff("run")) == [("192_vineyard", "own")]

    resumed = study.scores()
    study.snakemake("collect_scores", "--forceall")
    pd.testing.assert_frame_equal(resumed, study.scores(), check_exact=True)


def test_fits_that_hang_crash_or_raise_are_recorded_and_the_rest_finish(study):
    moods = {"hangs": "hang", "crashes": "SIGSEGV", "swells": "SIGKILL", "raises": "raise"}
    for name, mood in moods.items():
        study.add_moody(name, mood)
    study.config["time_limit"] = 8

    output = study.bakeoff("run", code=1)

    scores = study.scores().set_index("model")
    assert list(scores["status"]) == ["ok", "ok", "timeout", "failed", "failed", "failed"]
    assert scores.loc[list(moods), "test_r2"].isna().all()
    for reason in ("time limit of 8 s", "SIGSEGV", "memory", "out of sorts"):
        assert reason in output[output.index("Fits without a score") :]

    for name in moods:
        study.set_mood(name, "")
    assert study.refitted_by(study.snakemake) == []
    study.config["time_limit"] = 100
    assert study.refitted_by(study.snakemake) == [("192_vineyard", "hangs")]
    retried = study.refitted_by(lambda: study.bakeoff("run", "--retry-failed"))
    assert [model for _, model in retried] == ["crashes", "raises", "swells"]
    assert set(study.scores()["status"]) == {"ok"}


@pytest.mark.slow
def test_a_result_that_cannot_be_written_is_named_and_leaves_nothing_behind(study):
    study.add_moody("own", "full disk")

    assert "predictions.parquet" in study.snakemake(code=1)

    left = study.results.glob("datasets/*/fits/own/*/*")
    assert [path.name for path in left] == ["log.txt"]
    study.set_mood("own", "")
    study.snakemake()
    assert set(study.scores()["status"]) == {"ok"}


@pytest.mark.slow
def test_damaged_and_deleted_results_are_named_and_made_again(study):
    study.snakemake()
    scores = study.scores()
    [cut] = study.results.glob("datasets/192_vineyard/fits/rf/*/predictions.parquet")
    [gone] = study.results.glob("datasets/parity5+5/fits/svm/*/record.json")
    cut.write_bytes(cut.read_bytes()[:100])
    gone.unlink()

    output = []
    refitted = study.refitted_by(lambda: output.append(study.snakemake()))

    assert refitted == [("192_vineyard", "rf"), ("parity5+5", "svm")]
    assert all(str(path.relative_to(study.folder)) in output[0] for path in (cut, gone))
    (study.results / "scores.csv").write_text("study,dataset\n")
    assert "scores.csv is damaged" in study.snakemake()
    pd.testing.assert_frame_equal(study.scores(), scores, check_exact=True)
