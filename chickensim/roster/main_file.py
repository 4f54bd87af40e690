"""Which of the files at the top of a folder is the bot, chosen as a person would. None of them is run."""

import ast
import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from chickensim.errors import InputError
from chickensim.roster.source import imported_names, is_program, may_define_a_bot, parse_source, read_source

FIRST_CHOICE = "bot.py"
PROGRAM_STARTS = (b"#!", b"\x7fELF")

_TEST = re.compile(r"(.*[_. -])?tests?|tests?[_. -].*|conftest", re.IGNORECASE)
_DEFINITION = re.compile(rb"\b(def\s+choose|class\s+Bot)\b")
_TRYING_BOTS = {"tourney", "compare", "check", "watch", "play", "league", "coach", "tune", "position"}


class Contenders:
    """The files of a folder that could be its bot. `best` are those with the best claim, so one alone is the bot."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = [path for path in files if not is_test(path)]
        self._python = [path for path in self._files if path.suffix.lower() == ".py" and not path.name.startswith("_")]
        self._trees: dict[Path, ast.Module] = {}
        for path in self._python:
            with contextlib.suppress(InputError):
                self._trees[path] = parse_source(read_source(path, path.name), path.name)
        self._imports = {path: imported_names(tree) - {path.stem} for path, tree in self._trees.items()}
        # One that does not parse counts too, or an older version beside it would play in its place.
        self._defining = [
            path
            for path in self._python
            if (may_define_a_bot(self._trees[path], by_import=False) if path in self._trees else looks_like_a_bot(path))
        ]
        self.best = list(filter(self._is_first_choice, self._python)) or self._by_definition() or self._failing_that()

    @property
    def has_unrelated_bots(self) -> bool:
        """Whether, beside the best, there is a bot that neither imports it nor is imported by it."""
        best = self.best[0]
        return any(not (path == best or self._uses(path, best) or self._uses(best, path)) for path in self._defining)

    def _uses(self, path: Path, other: Path) -> bool:
        return other.stem in self._imports.get(path, ())

    def _is_first_choice(self, path: Path) -> bool:
        """A `bot.py` with no bot in it is most likely a bot with a slip, unless it serves one or runs one."""
        if path.name.lower() != FIRST_CHOICE:
            return False
        if path not in self._trees or may_define_a_bot(self._trees[path]):
            return True
        return not any(
            self._uses(path, bot) or (self._uses(bot, path) and not _is_script(self._trees[bot]))
            for bot in self._defining
        )

    def _by_definition(self) -> list[Path]:
        """A script's own `choose` may be a dummy, so whatever it may be trying has as good a claim."""
        scripts = [path for path, tree in self._trees.items() if _is_script(tree)]
        foundations = {name for path in self._trees if path not in scripts for name in _built_on(self._trees[path])}
        found = [path for path in self._defining if path.stem not in foundations] or self._defining
        tried = [
            path
            for path, tree in self._trees.items()
            if may_define_a_bot(tree) and any(script in found and self._uses(script, path) for script in scripts)
        ]
        programs = [path for path in self._files if found and path.stem == "bot" and _is_surely_a_program(path)]
        return sorted({*found, *tried, *programs})

    def _failing_that(self) -> list[Path]:
        claims = (
            [path for path, tree in self._trees.items() if may_define_a_bot(tree)],
            [path for path in self._files if path.stem == "bot" and is_program(path)],
            list(filter(is_program, self._files)),
            # Whichever of these was meant will say what is wrong with it when it is loaded.
            [path for path in self._python if path not in self._trees],
            [path for path in self._python if not any(self._uses(other, path) for other in self._python)],
        )
        return next(filter(None, claims), [])


def is_test(path: Path) -> bool:
    return bool(_TEST.fullmatch(path.stem))


def looks_like_a_bot(path: Path) -> bool:
    """Whether a Python file may be a bot, even one that does not parse. Raises OSError."""
    try:
        return may_define_a_bot(parse_source(read_source(path, path.name), path.name))
    except InputError:
        return bool(_DEFINITION.search(path.read_bytes()))


def _is_surely_a_program(path: Path) -> bool:
    """Some disks and archives make every file executable."""
    return is_program(path) and starts_a_program(path)


def starts_a_program(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(PROGRAM_STARTS)


def _is_script(tree: ast.Module) -> bool:
    """Whether it has an `if __name__` block, or uses chickensim to try bots."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left=ast.Name("__name__")):
                return True
            case ast.Attribute(ast.Name("chickensim"), name) if name in _TRYING_BOTS:
                return True
            case ast.ImportFrom("chickensim", names) if _TRYING_BOTS.intersection(alias.name for alias in names):
                return True
            case ast.Attribute(attr="tourney") | ast.Name("tourney"):
                return True
    return False


def _built_on(tree: ast.Module) -> set[str]:
    """The modules that a file's own `choose` or `Bot` uses, itself or through the file's other definitions."""
    used: set[str] = set()
    waiting = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)]
    while reached := [node for node in waiting if _names_defined_by(node) & {"choose", "Bot", *used}]:
        waiting = [node for node in waiting if node not in reached]
        used.update(*map(_names_in, reached))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    return {
        getattr(node, "module", None) or alias.name
        for node in imports
        for alias in node.names
        if (alias.asname or alias.name) in used
    }


def _names_defined_by(node: ast.FunctionDef | ast.ClassDef | ast.Assign) -> set[str]:
    return set().union(*map(_names_in, node.targets)) if isinstance(node, ast.Assign) else {node.name}


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
