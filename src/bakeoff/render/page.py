"""Self-contained HTML pages. A page's template extends `base.html`."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.render import text


def render(template: str, images: Mapping[str, bytes], **context: Any) -> str:
    """Fill a template of report/templates. `images` holds each figure's PNG, by name."""
    environment = Environment(
        loader=PackageLoader("bakeoff.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["text"] = text
    environment.globals["images"] = {
        name: "data:image/png;base64," + b64encode(png).decode() for name, png in images.items()
    }
    return environment.get_template(template).render(context)
