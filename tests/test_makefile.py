"""How `make` sets up its venv."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

MAKEFILE = Path(__file__).parents[1] / "Makefile"


def make_venv(folder, python):
    command = ["make", "-f", MAKEFILE, "venv", f"PYTHON={python}", "VENV=.venv"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.fixture
def old_python(tmp_path):
    path = tmp_path / "old"
    path.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n')
    path.chmod(0o755)
    return path


def test_too_old_a_python_is_named_and_leaves_nothing(tmp_path, old_python):
    done = make_venv(tmp_path, old_python)
    assert done.returncode
    assert f"needs Python 3.11 to 3.14, and {old_python} is: Python 3.9.6" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_a_venv_of_too_old_a_python_is_made_afresh_and_a_sound_one_is_kept(tmp_path, old_python):
    venv = tmp_path / ".venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "pyvenv.cfg").touch()
    (venv / "bin" / "python").symlink_to(old_python)
    assert make_venv(tmp_path, sys.executable).returncode == 0
    assert (venv / "bin" / "python").resolve() == Path(sys.executable).resolve()
    (venv / "mine").touch()
    assert make_venv(tmp_path, old_python).returncode == 0
    assert (venv / "mine").exists() and (venv / "bin" / "pip").exists()
