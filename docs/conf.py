"""How Sphinx builds the manual: `sphinx-build -W docs docs/_build`. It needs no network."""

import sys
from importlib import metadata
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "extensions"))

project = "bakeoff"
release = metadata.version("bakeoff")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "generated", "mathml"]
exclude_patterns = ["_build"]
highlight_language = "python"

myst_enable_extensions = ["deflist", "dollarmath"]
myst_heading_anchors = 3

autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types in words
default_role = "literal"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"bakeoff {release}"
html_math_renderer = "mathml"
html_copy_source = False
html_show_copyright = False
html_use_index = False
