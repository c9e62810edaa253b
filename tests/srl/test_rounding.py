"""A float32 is the decimal that it stands for."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedRegressor, SRLPlusRegressor
from bakeoff.srl.terms.rounding import as_written


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_narrow_float_becomes_its_shortest_decimal(dtype):
    rng = np.random.default_rng(0)
    sizes = 10.0 ** rng.integers(-3, 4, 3000)
    narrow = np.append(rng.normal(size=3000) * sizes, [0, np.nan, 0.3, -0.1, 1, 1000]).astype(dtype)
    found = as_written(narrow.astype(float), dtype)
    np.testing.assert_array_equal(found.astype(dtype), narrow)
    by_text = narrow.astype(str).astype(float)
    assert (found == by_text).mean() > 0.99  # two decimals may be equally short and near
    assert found[-4:].tolist() == [0.3, -0.1, 1, 1000]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]", "array", "object"])
def test_float32_cells_do_not_cross_a_step(dtype):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.choice([0.1, 0.2, 0.3, 0.4, 0.7], 300)})
    model = SRLPlusRegressor(cv=2).fit(X, 5 * (X["dose"] > 0.3) + rng.normal(0, 0.1, 300))
    if dtype == "array":
        narrow = X.to_numpy("float32")
    elif dtype == "object":
        narrow = pd.DataFrame(
            {"dose": pd.Series(list(X["dose"].to_numpy("float32")), dtype=object)}
        )
    else:
        narrow = X.astype(dtype)
    assert (model.predict(narrow) == model.predict(X)).all()


@pytest.mark.parametrize(("trained", "given"), [("float64", "float32"), ("float32", "float64")])
def test_float32_codes_find_their_levels(trained, given):
    codes = pd.Series(np.tile([0.1, 0.3, 2.0], 20))
    X = codes.astype(trained).astype("category").to_frame("code")
    model = SparsityRankedRegressor(cv=2).fit(X, codes == 0.3)
    for cells in codes.astype(given), codes.astype(given).astype("category"):
        assert (model.predict(cells.to_frame("code")) == model.predict(X)).all()
    assert '"0.3"' in model.equation()
