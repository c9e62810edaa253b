"""Making a user's estimator from its import path and parameters."""

import inspect
from typing import Any

from bakeoff.invalid_settings import nearest
from bakeoff.options import resolve


def build(path: str, parameters: dict[str, Any], seed: int) -> Any:
    """Make an estimator. Parameters that its maker does not take go to `set_params`."""
    make = resolve(path)
    try:
        named = inspect.signature(make).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in named.values())
        keywords = {
            key: value
            for key, value in parameters.items()
            if key in named or (takes_any and "__" not in key)
        }
        estimator = make(**keywords)
        known = estimator.get_params()
    except Exception as error:
        raise ValueError(f"calling {path} gives no scikit-learn estimator ({error!r})") from error
    seeds = {key: seed for key in known if key.endswith("random_state")}
    for key, value in (seeds | parameters).items():
        if key in keywords:
            continue
        try:
            estimator.set_params(**{key: value})
        except ValueError as error:
            hint = nearest(key, [*named, *known])
            raise ValueError(f"{path} has no parameter '{key}'. {hint}") from error
    return estimator
