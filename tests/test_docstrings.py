"""The examples in the package's docstrings are run."""

import doctest
import importlib
from pathlib import Path

import pytest

import chickensim

PACKAGE = Path(chickensim.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8") and path.parts[-3:-1] != ("compiler", "backend")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(importlib.import_module(name), extraglobs={"chickensim": chickensim})
    assert outcome.attempted > 0 == outcome.failed
