import os
import subprocess
import sys

CALLER = """
from bakeoff.srl.solver.kernels import compiled
from callee import answer

@compiled
def ask():
    return answer()

print(ask(), sum(ask.stats.cache_hits.values()))
"""
CALLEE = """
from bakeoff.srl.solver.kernels import compiled

@compiled
def answer():
    return {}
"""


def run(folder, answer, **variables):
    """The answer through a compiled caller in another file, and whether the cache gave it."""
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(answer))
    command = [sys.executable, "-B", folder / "caller.py"]
    return subprocess.check_output(command, env=os.environ | variables, text=True).split()


def test_the_cache_notices_a_change_in_another_file(tmp_path):
    assert run(tmp_path, 1) == ["1", "0"]
    assert run(tmp_path, 1) == ["1", "1"]
    assert run(tmp_path, 2) == ["2", "0"]


def test_it_compiles_where_no_cache_can_be_written(tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even root
    variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run(tmp_path, 1, **variables) == run(tmp_path, 1, **variables) == ["1", "0"]
