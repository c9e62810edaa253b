"""A float32 is the decimal that it stands for."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedRegressor, SRLPlusRegressor
from bakeoff.srl.terms.rounding import as_written


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_narrow_float_is_the_decimal_that_was_written(dtype):
    rng = np.random.default_rng(0)
    digits = np.finfo(dtype).precision
    drawn = rng.uniform(1, 10, 3000) * rng.choice([-1, 1], 3000) * 10.0 ** rng.integers(-3, 3, 3000)
    written = np.array([0, np.nan, *(float(f"{value:.{digits}g}") for value in drawn)])
    np.testing.assert_array_equal(as_written(written.astype(dtype).astype(float), dtype), written)
    narrow = drawn.astype(dtype)
    np.testing.assert_array_equal(as_written(narrow.astype(float), dtype).astype(dtype), narrow)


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
