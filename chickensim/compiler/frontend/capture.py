"""Reads a bot's `choose`, and every function and value that it reaches, into a Program."""

import ast
import inspect
import operator
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

from chickensim.bot import draws
from chickensim.bot.randomness import refusal, stand_in
from chickensim.bot.view import view_of
from chickensim.compiler.frontend.constants import NotConstant, freeze, is_library
from chickensim.compiler.frontend.program import PREFIX, Function, Program, Uncompilable, located
from chickensim.compiler.frontend.source import arguments_of, definition_of
from chickensim.compiler.runtime import support
from chickensim.errors import InputError

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.ClassDef)
_UNKNOWN: Any = object()
_DRAWING_METHODS = ("random", "choice", "sample")  # of a view

_OBSTACLES = {
    ast.Global: "`global` keeps state between moves; work it out from view.history instead",
    ast.Nonlocal: "`nonlocal` does not compile; return the value instead",
    ast.ClassDef: "a class does not compile; use functions and tuples",
    ast.With: "`with` does not compile; read files at the top of the file, outside any function",
    ast.AsyncFunctionDef: "`async` does not compile",
}
_PLAIN_ONLY: dict[Any, str] = {
    print: "print() works only in plain Python; remove it for speed",
    input: "input() works only in plain Python",
    breakpoint: "breakpoint() works only in plain Python",
    open: "open() does not compile; read files at the top of the file, outside any function",
}


def capture(choose: Any, parameter_types: Sequence[type]) -> Program:
    """Raises InputError for randomness that no seed governs. What merely cannot compile becomes `obstacle`."""
    reader = _Reader()
    program = reader.program
    function = _python_function(choose)
    if function is None:
        program.sources.append(getattr(choose, "__name__", type(choose).__name__))
        program.obstacle = Uncompilable(0, 1, "only a function made by `def` or `lambda` compiles")
        return program
    program.first_line = function.__code__.co_firstlineno
    name = reader.name_of(function)
    readers = {float: "parameters[{}].real", int: "parameters[{}].whole", bool: "parameters[{}].whole != 0"}
    arguments = "".join(f", {readers[kind].format(index)}" for index, kind in enumerate(parameter_types))
    entry = ast.parse(f"""
def {program.entry}(table, parameters):
    {f"{program.bind(draws.prepare_to_draw)}(table)" if reader.draws_at_random else "pass"}
    return {program.bind(support.answer_code)}({name}({program.bind(view_of)}(table, table.seat){arguments}))
""").body[0]
    assert isinstance(entry, ast.FunctionDef)
    program.functions.append(Function(located(entry, ast.Pass(lineno=program.first_line, col_offset=0)), 0))
    return program


def _python_function(value: Any) -> FunctionType | None:
    if type(value).__name__ == "_lru_cache_wrapper" or type(value).__module__.startswith("numba."):
        value = getattr(value, "py_func", None) or getattr(value, "__wrapped__", None)
    return value if isinstance(value, FunctionType) and not is_library(value) else None


class _Reader:
    def __init__(self) -> None:
        self.program = Program()
        self.names: dict[FunctionType, str] = {}
        self.draws_at_random = False

    def name_of(self, function: FunctionType) -> str:
        if function in self.names:
            return self.names[function]
        name = self.names[function] = f"{PREFIX}function{len(self.names)}"
        self.program.spellings[name] = function.__name__
        code, sources = function.__code__, self.program.sources
        if code.co_filename not in sources:
            sources.append(code.co_filename)
        source = sources.index(code.co_filename)
        tree = definition_of(function)
        if tree is None:
            self.note(source, code.co_firstlineno, f"the source of {function.__name__} cannot be found")
            return name
        tree.name = name
        self.program.functions.append(Function(tree, source, inline=len(self.names) == 1))
        _Resolver(self, function, source).resolve(tree)
        return name

    def note(self, source: int, line: int, reason: str) -> None:
        self.program.obstacle = self.program.obstacle or Uncompilable(source, line, reason)


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope, without the insides of the scopes within it."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, _SCOPES):
            yield from _own_nodes(child)


def _bound_names(scope: ast.AST) -> set[str]:
    names = set()
    for node in _own_nodes(scope):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.MatchAs | ast.MatchStar | ast.ExceptHandler):
            names.add(node.name or "_")
    return names


class _Resolver(ast.NodeTransformer):
    """Replaces a function's outside names with bindings, and gives each inner scope names of its own."""

    def __init__(self, reader: _Reader, function: FunctionType, source: int) -> None:
        self.reader, self.function, self.source = reader, function, source
        self.program = reader.program
        self.scopes: list[dict[str, str]] = []
        self.scope_count = 0
        self.outside = {**getattr(function, "__builtins__", {}), **function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self.outside[name] = cell.cell_contents

    def resolve(self, tree: ast.FunctionDef) -> None:
        self.scopes.append({name: name for name in _bound_names(tree)})
        defaults = {
            name: parameter.default
            for name, parameter in inspect.signature(self.function, follow_wrapped=False).parameters.items()
            if parameter.default is not parameter.empty
        }
        # numba mishandles keyword-only arguments, so all become ordinary ones.
        names = [arg.arg for arg in arguments_of(tree)]
        first_default = min((names.index(name) for name in defaults), default=len(names))
        values = [
            self._bound(defaults.get(name), ast.copy_location(ast.Name(name), tree)) for name in names[first_default:]
        ]
        if tree.args.vararg or tree.args.kwarg:
            self._note(tree, "*args and **kwargs do not compile; name each argument")
        tree.args = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, values)
        tree.body = [self.visit(statement) for statement in tree.body]

    def _note(self, node: Any, reason: str) -> None:
        self.reader.note(self.source, node.lineno, reason)

    def _local(self, name: str) -> str | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def _value(self, node: ast.expr) -> Any:
        """What a name stands for, through any attributes and literal subscripts; _UNKNOWN if only play will tell."""
        if isinstance(node, ast.Name):
            return _UNKNOWN if self._local(node.id) else self.outside.get(node.id, _UNKNOWN)
        if not isinstance(node, ast.Attribute | ast.Subscript) or not isinstance(node.ctx, ast.Load):
            return _UNKNOWN
        owner = self._value(node.value)
        if owner is _UNKNOWN:
            return _UNKNOWN
        if isinstance(node, ast.Subscript):
            if not (isinstance(node.slice, ast.Constant) and type(owner) in (dict, list, tuple)):
                return _UNKNOWN
            try:
                return owner[node.slice.value]
            except (LookupError, TypeError):
                return _UNKNOWN
        value = inspect.getattr_static(owner, node.attr, _UNKNOWN)
        if inspect.ismodule(owner) or inspect.ismemberdescriptor(value) or isinstance(value, staticmethod):
            return getattr(owner, node.attr, _UNKNOWN)
        return (
            _UNKNOWN if hasattr(value, "__get__") and not inspect.isclass(owner) else getattr(owner, node.attr, value)
        )

    def _bound(self, value: Any, node: ast.expr) -> ast.expr:
        spelling = ast.unparse(node)
        if reason := refusal(value, spelling):
            raise InputError(f"{self.program.sources[self.source]}:{node.lineno}: {reason}")
        name = f"{PREFIX}unbound"
        if function := _python_function(value):
            name = self.reader.name_of(function)
        elif replacement := stand_in(value):
            name = self.program.bind(replacement, spelling)
            self.reader.draws_at_random = True
        elif value is operator.attrgetter or value is operator.itemgetter:
            name = self.program.bind(value, spelling)
        elif inspect.isbuiltin(value) and value in _PLAIN_ONLY:
            self._note(node, _PLAIN_ONLY[value])
        else:
            try:
                name = self.program.bind(freeze(getattr(value, "builtin", value)), spelling)
            except NotConstant as error:
                self._note(node, f"{spelling} {error}")
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if local := self._local(node.id):
            return ast.copy_location(ast.Name(local, node.ctx), node)
        if node.id not in self.outside:
            self._note(node, f"the name '{node.id}' is not defined")
            return node
        return self._bound(self.outside[node.id], node)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        value = self._value(node)
        self.reader.draws_at_random |= getattr(node, "attr", "") in _DRAWING_METHODS
        return self.generic_visit(node) if value is _UNKNOWN else self._bound(value, node)

    visit_Subscript = visit_Attribute

    def visit_Call(self, node: ast.Call) -> ast.AST:
        maker = self._value(node.func)
        if inspect.isclass(maker) or inspect.isroutine(maker):
            seeded = bool(node.args or node.keywords)
            if reason := refusal(maker, ast.unparse(node.func), seeded):
                raise InputError(f"{self.program.sources[self.source]}:{node.lineno}: {reason}")
        return self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        imported: dict[str, Any] = {}
        try:
            exec(compile(ast.Module([node], []), "<import>", "exec"), self.function.__globals__, imported)
        except ImportError as error:
            self._note(node, str(error))
        self.outside.update(imported)
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node))

    # A compiled bot that fails is asked again as plain Python, which words the error. So its message need not compile.
    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        raised = ast.Name(self.program.bind(RuntimeError), ast.Load())
        return located(ast.Raise(ast.Call(raised, [ast.Constant(ast.unparse(node))], [])), node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.copy_location(ast.Assert(self.visit(node.test)), node)

    def _enter(self, scope: ast.AST) -> None:
        self.scope_count += 1
        self.scopes.append({name: f"{name}__{self.scope_count}" for name in _bound_names(scope)})

    def visit_Lambda(self, node: Any) -> ast.AST:
        arguments = node.args
        if arguments.vararg or arguments.kwarg or arguments.kwonlyargs or getattr(node, "decorator_list", None):
            self._note(node, "an inner function compiles only with ordinary arguments and no decorator")
        arguments.defaults = [self.visit(default) for default in arguments.defaults]
        if isinstance(node, ast.FunctionDef):
            node.name, node.returns = self._local(node.name) or node.name, None
        self._enter(node)
        arguments.args, arguments.posonlyargs = [ast.arg(self.scopes[-1][arg.arg]) for arg in arguments_of(node)], []
        node.body = [self.visit(part) for part in node.body] if isinstance(node.body, list) else self.visit(node.body)
        self.scopes.pop()
        return node

    visit_FunctionDef = visit_Lambda

    def visit_ListComp(self, node: Any) -> ast.AST:
        if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
            self._note(node, "`:=` in a comprehension does not compile; write a loop")
        first = node.generators[0]
        outer_iterable, first.iter = self.visit(first.iter), ast.Constant(None)
        self._enter(node)
        self.generic_visit(node)
        self.scopes.pop()
        first.iter = outer_iterable
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if type(node) in _OBSTACLES:
            self._note(node, _OBSTACLES[type(node)])
        if isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler) and node.name:
            node.name = self._local(node.name)
        return super().generic_visit(node)
