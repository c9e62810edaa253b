"""Where the workflow's own files are: inside an installed package, or at a checkout's root."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "Snakefile"
DEFAULT_CONFIG = ROOT / "config.yaml"
FAIR_DEFAULTS = ROOT / "workflow" / "fair.yaml"
COMPARE = ROOT / "workflow" / "compare.yaml"
STUDIES = ROOT / "workflow" / "studies"
REFERENCE = ROOT / "results" / "reference"
PROFILES = ROOT / "workflow" / "profiles"
R_ENVIRONMENT = ROOT / "envs" / "r.yaml"


def shipped_studies() -> dict[str, list[Path]]:
    """Map each shipped study to its files. The default study needs none."""
    return {"pmlb": []} | {path.stem: [path] for path in sorted(STUDIES.glob("*.yaml"))}
