"""The commands on a system that, like Windows, lacks what is particular to POSIX."""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

# The standard library's own modules choose their Windows side by sys.platform, so they load first.
PROGRAM = """
import asyncio, getpass, multiprocessing.connection, os, pathlib, shutil, signal, subprocess, sys
import tarfile, tempfile, uuid
for name in ["fcntl", "resource", "pwd", "grp", "termios", "tty", "pty", "syslog"]:
    sys.modules[name] = None
for name in ["fork", "forkpty", "killpg", "setsid", "getuid", "getpgid", "sysconf", "mkfifo"]:
    delattr(os, name)
for name in ["SIGKILL", "SIGHUP", "SIGALRM", "SIGPIPE", "SIGCHLD", "SIGUSR1", "alarm"]:
    delattr(signal, name)
from bakeoff.cli.app import main
main()
"""


@pytest.fixture(scope="module")
def bakeoff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("without_posix")
    with tarfile.open(Path(__file__).parent / "fixtures/release-3d0cdec.tar.xz") as archive:
        archive.extractall(folder, filter="data")

    def call(command):
        arguments = [sys.executable, "-c", PROGRAM, *command.split()]
        return folder, subprocess.run(arguments, cwd=folder, capture_output=True, text=True)

    return call


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("--help", None),
        ("inspect binary.csv --target better --drop dose", None),
        ("predict binary new.csv --out here.csv", "here.csv"),
        ("validate binary new.csv --out checked", "checked/report.html"),
        ("export binary --out model.xlsx", "model.xlsx"),
        ("tables results/earlier --out tabled", "tabled/report.html"),
        ("status demo", None),
        ("init mine.yaml", "mine.yaml"),
    ],
)
def test_all_but_fitting_works(bakeoff, command, result):
    folder, done = bakeoff(command)
    assert done.returncode == 0 and not done.stderr, done.stderr
    assert (folder / result).stat().st_size if result else done.stdout


@pytest.mark.parametrize("command", ["run demo", "compare binary.csv --target better --out new"])
def test_fitting_says_plainly_that_it_cannot(bakeoff, command):
    _, done = bakeoff(command)
    assert done.returncode == 2 and done.stderr.startswith("Error: Fitting needs Linux or macOS")
