"""Scored rows for a reader: each one's reasons, and the CSV. For speed, by whole columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.render.table import FORMULA

# What an effect on the linear predictor multiplies, by the link.
MULTIPLIED = {"logit": "odds ", "multinomial": "odds ", "log": "", "hazard": "hazard "}
SIGNED_NUMBER = r"^[-+][\d.,]+([eE][-+]?\d+)?%?$"
NEGLIGIBLE = 0.005  # in the logarithm of a ratio, which would show as 1
TEXT = pa.large_string()


def _text(cells: pd.Series) -> pa.Array:
    if cells.dtype == object or isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype("str")
    array = pa.array(cells, from_pandas=True).cast(TEXT)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    typed = [pa.scalar(each, TEXT) if isinstance(each, str) else each for each in (*parts, by)]
    return pc.binary_join_element_wise(*typed)


def _sizes(effects: np.ndarray, link: str) -> pa.Array:
    """To three figures, of which few differ; each is spelled once."""
    values = np.exp(effects.clip(-300, 300)) if link in MULTIPLIED else effects
    unit = 10.0 ** (np.floor(np.log10(np.abs(values).clip(1e-300))) - 2)
    codes, distinct = pd.factorize((values / unit).round() * unit)
    form = f"{MULTIPLIED[link]}×{{:.12g}}" if link in MULTIPLIED else "{:+.12g}"
    return pa.array([form.format(value) for value in distinct.tolist()], TEXT).take(codes)


def reasons(
    effects: Mapping[str, np.ndarray], cells: Mapping[str, pd.Series], link: str, count: int
) -> list[pd.api.extensions.ExtensionArray]:
    """Columns of text such as `age = 71 (odds ×2.3)`, the strongest first. Some may be empty."""
    sizes = np.array(list(effects.values()))
    rows, strength = np.arange(sizes.shape[1]), np.abs(sizes)
    least = NEGLIGIBLE if link in MULTIPLIED else NEGLIGIBLE * strength.max(axis=0) / 5
    values = pa.concat_arrays([_text(cells[name]) for name in effects])
    names, found = pa.array(list(effects), TEXT), []
    for _ in range(min(count, len(effects))):
        best = strength.argmax(axis=0)
        value = _joined(" = ", values.take(best * len(rows) + rows)).fill_null(" is missing")
        text = _joined(names.take(best), value, " (", _sizes(sizes[best, rows], link), ")")
        found.append(pd.array(pc.if_else(strength[best, rows] > least, text, ""), dtype="str"))
        strength[best, rows] = -1
    return found


def _field(cells: pd.Series) -> pa.Array:
    text = _text(cells).fill_null("")
    if cells.dtype.kind in "iuf":
        return text
    if pc.any(is_formula := pc.match_substring_regex(text, FORMULA)).as_py():
        is_formula = pc.and_not(is_formula, pc.match_substring_regex(text, SIGNED_NUMBER))
        text = pc.if_else(is_formula, _joined("'", text), text)
    content = text.buffers()[2].to_pybytes() if text.buffers()[2] else b""
    if any(mark in content for mark in b',"\r\n'):  # quicker than the pattern
        quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
        text = pc.if_else(pc.match_substring_regex(text, '[,"\r\n]'), quoted, text)
    return text


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run gets a leading apostrophe. A signed number needs none."""
    header = ",".join(_field(pd.Series(frame.columns, dtype="str")).to_pylist())
    lines = _joined(*(_field(cells) for _, cells in frame.items()), by=",")
    body = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("\n", TEXT)
    )
    return b"\n".join([header.encode(), body[0].as_buffer(), b""])
