"""The manual's two pages on the compiler say what it does."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from chickensim.bot.randomness import stand_in
from chickensim.compiler import assumptions
from chickensim.compiler.lowering import foreign, module  # noqa: F401 (importing `module` defines the intrinsics)
from chickensim.compiler.lowering.calls import INTRINSICS
from chickensim.compiler.runtime import mathematics
from chickensim.compiler.runtime.registry import LIBRARY

DOCS = Path(__file__).parents[2] / "docs"
GUIDE, TABLES = ((DOCS / name).read_text(encoding="utf-8") for name in ("compiler.md", "compiling.md"))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def listed(heading):
    """The functions that the table under a heading names, by module and name."""
    section = TABLES.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \| `([\w ]+)`", section, re.MULTILINE)
    assert rows
    return {(owner, name): getattr(importlib.import_module(owner), name) for owner, row in rows for name in row.split()}


def is_compiled(function):
    return id(function) in INTRINSICS or function in LIBRARY or bool(stand_in(function))


def test_the_guides_script_prints_what_the_guide_quotes(tmp_path):
    bot, script, example = blocks("python")
    (tmp_path / "small.py").write_text(bot)
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    for quoted in blocks("text"):
        assert quoted in printed
    (llvm,) = blocks("llvm")
    unnumbered = re.compile(r"(?<=[vb!.])\d+")
    for piece in re.sub(r" *;.*", "", llvm).split("..."):
        assert unnumbered.sub("", piece.strip()) in unnumbered.sub("", printed)
    assert example in Path(mathematics.__file__).read_text(encoding="utf-8")


def test_the_guide_lists_every_assumption():
    section = GUIDE.partition("## The checked assumptions")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(.*?)` \|", section, re.MULTILINE) == list(assumptions.CHECKS)


def test_every_function_that_is_listed_as_compiled_is():
    assert [name for name, function in listed("The library").items() if not is_compiled(function)] == []


@pytest.mark.parametrize("owner", ["builtins", "math", "statistics", "itertools", "functools", "heapq", "bisect"])
def test_every_compiled_function_of_a_module_is_listed(owner):
    members = vars(importlib.import_module(owner))
    public = [name for name in members.get("__all__", members) if callable(members[name]) and name[0] != "_"]
    compiled = {name for name in public if is_compiled(members[name])}
    assert compiled == {name for module_name, name in listed("The library") if module_name == owner}


def test_the_functions_that_python_is_asked_for_are_those_listed():
    assert [name for _, name in listed("Calls that Python makes")] == foreign._PURE_IN_NUMPY.split()
