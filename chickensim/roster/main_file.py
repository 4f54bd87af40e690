"""Which of the files at the top of a folder is the bot, chosen as a person would. None of them is run."""

import ast
import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from chickensim.errors import InputError
from chickensim.roster.source import imported_names, is_program, may_define_a_bot, parse_source, read_source

FIRST_CHOICE = "bot.py"

_TEST = re.compile(r"(.*[_. -])?tests?|tests?[_. -].*|conftest", re.IGNORECASE)
_DEFINITION = re.compile(rb"\b(def\s+choose|class\s+Bot)\b")


def is_test(path: Path) -> bool:
    return bool(_TEST.fullmatch(path.stem))


def candidates(files: Sequence[Path]) -> list[Path]:
    """The files with the best claim to be the bot. Where one has it alone, that is the bot."""
    files = [path for path in files if not is_test(path)]
    python = [path for path in files if path.suffix.lower() == ".py" and not path.name.startswith("_")]
    trees: dict[Path, ast.Module] = {}
    for path in python:
        with contextlib.suppress(InputError):
            trees[path] = parse_source(read_source(path, path.name), path.name)

    def defines_a_bot(path: Path) -> bool:
        # One that does not parse has a claim too, or an older version beside it would play in its place.
        if path not in trees:
            return is_first_choice(path) or looks_like_a_bot(path)
        return may_define_a_bot(trees[path], by_import=is_first_choice(path))

    foundations = {name for path, tree in trees.items() for name in _built_on(tree) - {path.stem}}
    imported = {name for path, tree in trees.items() for name in imported_names(tree) - {path.stem}}
    defining = list(filter(defines_a_bot, python))
    claims = (
        [path for path in defining if path.stem not in foundations or is_first_choice(path)],
        defining,
        [path for path, tree in trees.items() if may_define_a_bot(tree)],
        list(filter(is_program, files)),
        # Whichever of these was meant will say what is wrong with it when it is loaded.
        [path for path in python if path not in trees],
        [path for path in python if path.stem not in imported],
    )
    return next(filter(None, claims), [])


def looks_like_a_bot(path: Path) -> bool:
    """Whether a Python file may be a bot, even one that does not parse. Raises OSError."""
    try:
        return may_define_a_bot(parse_source(read_source(path, path.name), path.name))
    except InputError:
        return bool(_DEFINITION.search(path.read_bytes()))


def is_first_choice(path: Path) -> bool:
    return path.name.lower() == FIRST_CHOICE


def _built_on(tree: ast.Module) -> set[str]:
    """The modules that a file's own `choose` or `Bot` uses. A script may wrap a bot just to try it, so it has none."""
    if "__name__" in _names_in(tree):
        return set()
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)]
    used = {name for node in definitions if may_define_a_bot(ast.Module([node], [])) for name in _names_in(node)}
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    return {
        getattr(node, "module", None) or alias.name
        for node in imports
        for alias in node.names
        if (alias.asname or alias.name) in used
    }


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
