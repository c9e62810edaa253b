import tomllib

import yaml

from bakeoff.engine.resources import ROOT


def test_the_conda_environment_lists_the_dependencies_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "envs" / "bakeoff.yaml").read_text())
    assert environment["dependencies"][-1] == {"pip": project["dependencies"]}
