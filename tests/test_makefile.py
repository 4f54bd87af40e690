"""How `make` sets up its venv, and what is installed there."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from chickensim.roster.shipped import SHIPPED_FILES

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

MAKEFILE = Path(__file__).parents[1] / "Makefile"
PROJECT = tomllib.loads(MAKEFILE.with_name("pyproject.toml").read_text(encoding="utf-8"))["project"]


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


@pytest.mark.long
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


@pytest.mark.parametrize("minor", range(10, 17))
def test_pip_and_make_accept_the_same_pythons(minor):
    [line] = [line for line in MAKEFILE.read_text().splitlines() if line.startswith("IS_SUPPORTED")]
    program = line.split('"')[1].replace("sys.version_info", f"(3, {minor})")
    make_accepts = subprocess.run([sys.executable, "-c", program]).returncode == 0
    assert make_accepts == (f"3.{minor}.1" in SpecifierSet(PROJECT["requires-python"])) == (11 <= minor <= 14)


@pytest.mark.parametrize(
    ("system", "machine", "has_jax"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_the_tests_ask_for_jax_only_where_it_has_wheels(system, machine, has_jax):
    platform = {"sys_platform": system, "platform_machine": machine}
    wanted = map(Requirement, PROJECT["optional-dependencies"]["dev"])
    extras = {extra for each in wanted if not each.marker or each.marker.evaluate(platform) for extra in each.extras}
    assert ("train" in extras) == has_jax


def test_the_stub_for_type_checkers_names_every_shipped_bot():
    stub = (MAKEFILE.parent / "chickensim/bots.pyi").read_text(encoding="utf-8")
    bots = {file.removesuffix(".py") for file in SHIPPED_FILES if re.fullmatch(r"[a-z]\w*\.py", file)}
    assert set(re.findall(r"^from bots import ([a-z]\w*) as \1$", stub, re.MULTILINE)) == bots
