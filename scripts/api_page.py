"""Writes docs/api.md from the signatures and docstrings of the public names. `make api` runs this.

griffe reads them from the source, so the page is the same on every version of Python.
"""

import functools
import importlib.util
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

PAGE = Path(__file__).parents[1] / "docs" / "api.md"

# Each of these is followed on the page by the classes that it returns.
GROUPS = {
    "Writing a bot": ["View", "Move", "Tile", "TileSet", "Turn", "World", "Rules", "dense_layer", "quantize"],
    "Checking and watching": ["new", "check", "position", "watch", "replay"],
    "Improving a bot": ["coach", "compare", "tune"],
    "Tournaments": ["tourney", "load", "resume", "Result"],
    "Leagues and studies": ["league", "experiment"],
    "Playing": ["serve", "play", "advise", "review"],
    "Training and datasets": ["train", "dataset"],
    "Reinforcement learning": ["rl.env", "rl.vector", "rl.observe", "rl.action_of", "rl.load_dense", "rl.run_dense"],
    "Errors": ["ChickensimError", "InputError", "BotError"],
}

INTRODUCTION = """\
<!-- `make api` writes this page from the docstrings. To change it, edit those. -->

# Python API

This page lists every public function and class. Anything that it leaves out is private, even if its name has no
underscore. A class whose heading lacks `chickensim.` is one that a function returns, and is not meant to be imported.
The examples assume that `chickensim` and the names that they use from it have been imported.

Type checkers need the package `pandas-stubs` to know what a `DataFrame` is. Without it they take one for `Any`."""

_SIGNATURE_WIDTH = 100


@functools.cache
def _module(name: str) -> griffe.Module:
    # Python is asked where the file is, because `chickensim.bots` lies outside the package's folder.
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin, name
    path = Path(spec.origin)
    parent, _, last = name.rpartition(".")
    return griffe.visit(last, path, path.read_text(encoding="utf-8"), parent=_module(parent) if parent else None)


def definition(path: str) -> Any:
    """The function, class or variable that a dotted path names, found by following its imports."""
    module, _, name = path.rpartition(".")
    member = _module(module).members[name]
    return definition(member.target_path) if isinstance(member, griffe.Alias) else member


def _public(name: str) -> Any:
    """The definition of what users get when they import a name of `GROUPS`."""
    imported = pkgutil.resolve_name(f"chickensim.{name}")
    return definition(f"{imported.__module__}.{imported.__name__}")


def _sections(item: griffe.Object, kind: str) -> list[Any]:
    if not item.docstring:
        return []
    # What comes back is described in one paragraph, however many lines that takes.
    parsed = griffe.parse_google(
        item.docstring, returns_multiple_items=False, returns_named_value=False, warnings=False
    )
    return [each.value for each in parsed if each.kind.value == kind]


def entries(item: griffe.Object, kind: str) -> list[Any]:
    """The entries under one heading of a docstring: its `parameters`, `attributes`, `returns` or `raises`."""
    return [entry for section in _sections(item, kind) for entry in section]


def attributes(kind: griffe.Class) -> dict[str, str]:
    """The description of each public field and property. One that has no description is not public."""
    listed = {entry.name: entry.description for entry in entries(kind, "attributes")}
    return listed | {each.name: each.docstring.value for each in _described(kind) if each.is_attribute}


def methods(kind: griffe.Class) -> list[griffe.Function]:
    """The public methods. One that has no docstring is not public."""
    return [each for each in _described(kind) if each.is_function]


def constructor(kind: griffe.Class) -> Any:
    """The `__new__` of a class that users make themselves, which its docstring shows by listing arguments."""
    return kind.members["__new__"] if entries(kind, "parameters") else None


def _described(kind: griffe.Class) -> list[Any]:
    return [each for name, each in kind.members.items() if not name.startswith("_") and each.docstring]


def arguments(function: griffe.Function) -> list[griffe.Parameter]:
    return [argument for argument in function.parameters if argument.name not in ("self", "cls")]


def _own_names(annotation: str | griffe.Expr | None) -> list[Any]:
    """The package's own classes, type aliases and constants that an annotation or a default names."""
    parts = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else []
    paths = [part.canonical_path for part in parts if isinstance(part, griffe.ExprName)]
    found = [definition(path) for path in paths if path.startswith("chickensim.")]
    return [each for each in found if not _is_type_variable(each)]


def _is_type_variable(item: Any) -> bool:
    return item.is_attribute and str(item.value).startswith("TypeVar(")


def _results(item: Any) -> Iterator[griffe.Class]:
    """The classes that a function returns, or that a class holds in its attributes and returns from its methods."""
    if item.is_function:
        annotations = [item.returns]
    else:
        annotations = [item.members[name].annotation for name in attributes(item)]
        annotations += [method.returns for method in methods(item)]
    return (kind for annotation in annotations for kind in _own_names(annotation) if kind.is_class)


@functools.cache
def contents() -> dict[str, dict[str, Any]]:
    """All that the page shows: by group, each function and class under the name in its heading."""
    placed = {_public(name).path for names in GROUPS.values() for name in names}

    def with_results(name: str, item: Any) -> Iterator[tuple[str, Any]]:
        yield name, item
        for kind in _results(item):
            if kind.path not in placed:
                placed.add(kind.path)
                yield from with_results(kind.name, kind)

    return {
        title: dict(pair for name in names for pair in with_results(f"chickensim.{name}", _public(name)))
        for title, names in GROUPS.items()
    }


class Page:
    """The page as Markdown. It collects the type aliases that it meets, and spells them out at the end."""

    def __init__(self) -> None:
        self._headings = {item.path: name for group in contents().values() for name, item in group.items()}
        self._aliases: dict[str, str] = {}

    def text(self) -> str:
        blocks = [INTRODUCTION, self._index()]
        for title, group in contents().items():
            blocks.append(f"## {title}")
            for name, item in group.items():
                blocks.append(f"### `{name}`")
                blocks += self._function(item, name) if item.is_function else self._class(item)
        aliases = [f"- `{name}` is `{meaning}`." for name, meaning in sorted(self._aliases.items())]
        blocks += ["## Type names", "These names stand for longer types.", "\n".join(aliases)]
        return "\n\n".join(blocks) + "\n"

    def _index(self) -> str:
        rows = ["| topic | names |", "|---|---|"]
        for title, names in GROUPS.items():
            links = ", ".join(_link(f"`{name}`", f"chickensim.{name}") for name in names)
            rows.append(f"| {_link(title, title)} | {links} |")
        return "\n".join(rows)

    def _class(self, kind: griffe.Class) -> Iterator[str]:
        if maker := constructor(kind):
            yield from self._function(maker, kind.name, described_by=kind)
        else:
            yield from _prose(kind)
        if described := attributes(kind):
            yield "**Attributes**"
            yield "\n".join(self._bullet(kind.members[name], text) for name, text in described.items())
        for method in methods(kind):
            yield f"#### `{kind.name}.{method.name}`"
            yield from self._function(method, method.name)

    def _function(self, function: griffe.Function, name: str, described_by: Any = None) -> Iterator[str]:
        described_by = described_by or function
        described = {entry.name: entry.description for entry in entries(described_by, "parameters")}
        returns = entries(described_by, "returns")
        yield f"```python\n{self._signature(function, name, with_types=not (described or returns))}\n```"
        yield from _prose(described_by)
        if described:
            yield "**Arguments**"
            yield "\n".join(self._bullet(each, described[each.name]) for each in arguments(function))
        for entry in returns:
            yield _one_line(f"**Returns** {self._type(function.returns)}: {entry.description}")
        for entry in entries(described_by, "raises"):
            error = str(entry.annotation)
            label = _link(f"`{error}`", f"chickensim.{error}") if error in GROUPS["Errors"] else f"`{error}`"
            yield _one_line(f"**Raises** {label}: {entry.description}")

    def _bullet(self, item: Any, description: str) -> str:
        """An argument or an attribute, as an item of a list."""
        kind = f" ({self._type(item.annotation)})" if item.annotation else ""
        return _one_line(f"- **`{item.name}`**{kind}: {description}")

    def _signature(self, function: griffe.Function, name: str, with_types: bool) -> str:
        """Types are left out where the description gives them, so that the defaults can be seen at a glance."""
        words = []
        for each in arguments(function):
            if each.kind is griffe.ParameterKind.keyword_only and "*" not in words:
                words.append("*")
            word, equals = (f"{each.name}: {self._short(each.annotation)}", " = ") if with_types else (each.name, "=")
            words.append(word if each.default is None else f"{word}{equals}{_default(each.default)}")
        ending = f" -> {self._short(function.returns)}" if with_types else ""
        if len(line := f"{name}({', '.join(words)}){ending}") <= _SIGNATURE_WIDTH:
            return line
        lines = ",\n".join(words) if with_types else textwrap.fill(", ".join(words), _SIGNATURE_WIDTH - 4)
        return f"{name}(\n{textwrap.indent(lines, ' ' * 4)}\n){ending}"

    def _type(self, annotation: str | griffe.Expr | None) -> str:
        """A type as code, linked to the first of the package's own names in it."""
        code = f"`{self._short(annotation)}`"
        own = _own_names(annotation)
        return _link(code, self._headings.get(own[0].path, "Type names")) if own else code

    def _short(self, annotation: str | griffe.Expr | None) -> str:
        """A type without its modules: `os.PathLike[str]` becomes `PathLike`."""
        for alias in _own_names(annotation):
            if alias.is_attribute and alias.name not in self._aliases:
                self._aliases[alias.name] = self._short(alias.value)
        return re.sub(r"\b\w+\.(?=\w)", "", str(annotation)).replace("PathLike[str]", "PathLike").replace("'", '"')


def _default(value: str | griffe.Expr) -> str:
    """A named constant is shown as its value."""
    constants = _own_names(value)
    return _default(constants[0].value) if constants else str(value).replace("'", '"')


def _prose(item: griffe.Object) -> Iterator[str]:
    """The paragraphs of a docstring that stand under no heading, with its examples as blocks of code."""
    for text in _sections(item, "text"):
        for paragraph in text.split("\n\n"):
            yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else _one_line(paragraph)


def _one_line(text: str) -> str:
    """Markdown would take a line that happens to begin with `1.` or `-` for the start of a list."""
    return " ".join(text.split())


def _link(label: str, heading: str) -> str:
    """A link to a heading of this page, by the anchor that GitHub gives it."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{label}](#{anchor})"


if __name__ == "__main__":
    PAGE.write_text(Page().text(), encoding="utf-8", newline="\n")
