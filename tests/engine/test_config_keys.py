import runpy

from bakeoff.engine.resources import ROOT


def test_each_key_of_the_config_is_described_in_exactly_one_place():
    config_keys = runpy.run_path(ROOT / "docs/extensions/config_keys.py")["config_keys"]
    described = {key: texts for key, _, texts in config_keys()}
    assert {"seed", "splits.train_rows", "simulations.NAME.rows"} <= described.keys()
    assert not [key for key, texts in described.items() if len(texts) != 1]
