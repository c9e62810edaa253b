import numpy as np
import pandas as pd
import pytest

from bakeoff.engine.config.loading import load_config
from bakeoff.engine.provenance import Provenance
from bakeoff.meta_analysis.sections.ablation import ablation_section


def test_each_variant_is_paired_with_the_study(analyse, fits, tmp_path):
    rng = np.random.default_rng(0)
    own = pd.DataFrame(rng.uniform(0.6, 0.9, (10, 2)), columns=["srl", "rf"])
    loss = rng.uniform(0.04, 0.06, 10)
    variants = {
        "smaller": fits(own.assign(srl=own["srl"] - loss, new=own["srl"] + loss)).assign(split="a"),
        "resplit": fits(own[["rf"]].add(loss / 10, axis=0)).assign(split="b", repeat=3),
    }
    (tmp_path / "variants").mkdir()
    for name, scores in variants.items():
        scores.to_csv(tmp_path / "variants" / f"{name}.csv", index=False)
    config = load_config(overrides={"variants": dict.fromkeys(variants, {"seed": 1})})
    known = {"path": tmp_path, "provenance": Provenance(config=config)}
    [table] = ablation_section(analyse(fits(own).assign(split="a"), known)).items
    rows = table.rows.set_index(["variant", "model", "against", "verdict"])
    assert rows["difference"].to_dict() == pytest.approx(
        {
            ("smaller", "srl", "srl", "worse"): -loss.mean(),
            ("smaller", "new", "srl", "better"): loss.mean(),
            ("resplit", "rf", "rf", "equivalent"): loss.mean() / 10,
        }
    )
    assert rows["se"].max() == pytest.approx(loss.std(ddof=1) / 10**0.5)
