from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return folder
