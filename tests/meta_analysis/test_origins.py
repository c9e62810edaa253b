from bakeoff.datasets.sources.bundled import BUNDLED
from bakeoff.meta_analysis.study import origins


def test_the_demo_is_real_and_a_stranger_is_unknown():
    assert set(origins(BUNDLED).values()) == {"real"}
    assert origins(["parity5+5", "mine"]) == {"parity5+5": "simulated", "mine": "unknown"}


def test_every_dataset_of_the_studies_is_labelled(shared):
    names = [folder.name for folder in (shared / "pmlb/datasets").iterdir()]
    assert set(origins([n for n in names if "_fri_" not in n]).values()) == {"real", "simulated"}
