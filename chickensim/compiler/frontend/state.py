"""Finds a line that may change something which lasts from move to move.

Compiled code takes such things for constants, so this looks at all the code that could run, including the lines that
are handed back. It is a points-to analysis that ignores the order of statements, and errs towards finding a change.
"""

import ast
import functools
import inspect
from collections.abc import Hashable, Iterable
from types import FunctionType
from typing import Any, is_typeddict

from chickensim.compiler.frontend import effects
from chickensim.compiler.frontend.capture import Capture
from chickensim.compiler.frontend.dataclass_methods import is_generated
from chickensim.compiler.frontend.desugar import FunctionExpr, Imported
from chickensim.compiler.frontend.library_calls import LibraryCalls
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.points_to import Allocated, Code, Keywords, Method, Objects, Persistent, PointsTo
from chickensim.compiler.frontend.scopes import scope_of
from chickensim.compiler.frontend.source import imported_by, resolve_name
from chickensim.compiler.frontend.wrappers import functions_behind
from chickensim.compiler.status import Obstacle


def refuse_state(capture: Capture) -> None:
    """Raises Obstacle."""
    _Analysis(capture).run()


class _Analysis:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._heap = PointsTo(capture)
        self._library = LibraryCalls(self._heap, self)
        self._reachable: dict[Code, None] = {}
        self._calling: Objects = set()
        self._code: Any = None
        self.node: Any = None

    def run(self) -> None:
        """Go over all the code that has been reached, again and again, until no set grows."""
        heap, size = self._heap, -1
        while size != (size := heap.size() + len(self._reachable)):
            self.call(heap.persistent(self._capture.choose), [], {})
            if self._capture.instance is not None:
                self.call(self._attribute(heap.persistent(self._capture.instance), "round_over"), [], {})
            # Operators and builtins are not followed to the special methods that they call. Each of those is taken to
            # be called, with any instance of its class.
            for function, instances in heap.special_methods():
                arguments = [instances] * function.__code__.co_argcount
                heap.add(("special", function.__name__), self.call(heap.persistent(function), arguments, {}))
            for code in list(self._reachable):
                self._code = code
                self._block(code.scope.node.body)

    def refuse(self, reason: str, keeps_state: bool = True) -> None:
        source = self._capture.sources.index(self._code.function.__code__.co_filename) if self._code else 0
        raise Obstacle(source, getattr(self.node, "lineno", 0), reason, keeps_state)

    def change(self, targets: Objects, stored: Objects, label: Hashable = None) -> None:
        """Note that some objects are changed, and what is stored in them. `label` names the field, if it is one."""
        if any(isinstance(each, Persistent) and effects.can_change(each.value) for each in targets):
            self.refuse("it changes a value that lasts from move to move")
        for key in [("field", label)] if label else targets:
            self._heap.add(key, stored)

    def _block(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: Any) -> None:
        self.node = node if hasattr(node, "lineno") else self.node
        match node:
            case ast.Assign(targets, value):
                objects = self._value(value)
                for target in targets:
                    self._assign(target, objects)
            case ast.AugAssign(target, _, value):
                old, added = self._value(target), self._heap.items(self._value(value))
                self.change({each for each in old if self._heap.changes_in_place(each)}, added)
                self._assign(target, self._heap.allocate(node, added | self._heap.items(old)))
            case ast.For(target, iterable, body, orelse):
                self._assign(target, self._heap.items(self._value(iterable)))
                self._block([*body, *orelse])
            case ast.If(test, body, orelse) if (is_on := self._constant_flag(test)) is not None:
                self._block(body if is_on else orelse)
            case ast.Return(value) if value:
                self._heap.add(("result", self._code), self._value(value))
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, set())
            case ast.withitem(manager, target) if target:
                objects = self._value(manager)
                self._assign(target, objects | self._heap.items(objects) | self._heap.get(("special", "__enter__")))
            case ast.Match(subject):
                objects = self._heap.reachable_from(self._value(subject))
                for name in filter(None, (getattr(part, "name", None) for part in ast.walk(node))):
                    self._heap.add(self._variable(name), objects)
                self._block(ast.iter_child_nodes(node))
            case ast.ClassDef() | ast.AsyncFunctionDef():
                self.refuse("a class or coroutine that is defined inside a function does not compile", False)
            case ast.expr():
                self._value(node)
            case _:
                self._block(ast.iter_child_nodes(node))

    def _constant_flag(self, test: ast.expr) -> bool | None:
        """The truth of a flag from the top of the file. Any line that could set it is refused."""
        if not isinstance(test, ast.Name) or self._code.scope.owner_of(test.id):
            return None
        value = resolve_name(self._code.function, test.id)
        return bool(value) if type(value) in (bool, int, type(None)) else None

    def _variable(self, name: str) -> Hashable:
        return self._code.scope.owner_of(name), self._code.function, name

    def _assign(self, target: ast.expr, objects: Objects) -> None:
        self.node = target
        match target:
            case ast.Name(name) if self._code.scope.owner_of(name) is None:
                self.refuse(f"it sets '{name}', which lasts from move to move")
            case ast.Name(name):
                self._heap.add(self._variable(name), objects)
            case ast.Attribute(owner, name):
                owners = self._value(owner)
                self.change(owners, objects, name)
                for setter in self._heap.setters(name):
                    self.call(setter, [owners, objects], {})
            case ast.Subscript(owner, index):
                self._store(owner, index, objects)
            case ast.Starred(inner):
                self._assign(inner, self._heap.allocate(target, objects))
            case ast.Tuple(parts) | ast.List(parts):
                is_plain = not any(isinstance(part, ast.Starred) for part in parts)
                for position, part in enumerate(parts):
                    self._assign(part, self._heap.items(objects, position if is_plain else None))

    def _store(self, owner: ast.expr, index: ast.expr, objects: Objects) -> None:
        stored = self._heap.items(objects) if isinstance(index, ast.Slice) else objects
        self.change(self._value(owner), stored | self._value(index))

    def _value(self, node: Any) -> Objects:
        """The abstract objects that an expression may give."""
        heap = self._heap
        match node:
            case ast.Name(name) if self._code.scope.owner_of(name):
                return heap.get(self._variable(name))
            case ast.Name(name):
                return heap.persistent(resolve_name(self._code.function, name))
            case ast.Constant(value):
                return heap.persistent(value)
            case Imported():
                return heap.persistent(imported_by(self._code.function, node.statement).get(node.name))
            case FunctionExpr():
                code = Code(self._code.scope.inner[node], self._code.function)
                for name, default in zip(node.default_names, node.defaults, strict=True):
                    heap.add((code.scope, code.function, name), self._value(default))
                return {code}
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner), name)
            case ast.Subscript(owner, index):
                owners = self._value(owner)
                self._value(index)
                self.node = node
                self.change({each for each in owners if heap.fills_in_when_read(each)}, set())
                return heap.subscripted(owners, index, node)
            case ast.Call(function, arguments, keywords):
                callees, named = self._value(function), {each.arg: self._value(each.value) for each in keywords}
                given = [self._value(argument) for argument in arguments]
                if any(isinstance(argument, ast.Starred) for argument in arguments) or None in named:
                    # After a `*` or `**`, any argument may go to any parameter.
                    named[None] = heap.items(named.get(None, set())).union(*given)
                self.node = node
                return self.call(callees, given, named)
            case ast.Starred(inner):
                return heap.items(self._value(inner))
            case ast.NamedExpr(target, value):
                self._assign(target, objects := self._value(value))
                return objects
            case ast.Yield(value) | ast.YieldFrom(value) if value:
                objects = self._value(value)
                heap.add(
                    ("result", self._code),
                    self._heap.allocate(self._code, objects if type(node) is ast.Yield else heap.items(objects)),
                )
                return set()
        parts = [self._value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        objects = set().union(*parts)
        if isinstance(node, ast.IfExp | ast.BoolOp):
            return objects
        if isinstance(node, ast.Tuple) and not any(isinstance(part, ast.Starred) for part in node.elts):
            for position, part in enumerate(parts):
                heap.add((Allocated(node), position), part)
        if isinstance(node, ast.BinOp):
            return (
                self._heap.allocate(node, heap.items({each for each in objects if not heap.is_array(each)}))
                | heap.operator_results()
            )
        is_merge = isinstance(node, ast.Dict) and None in node.keys
        return (
            self._heap.allocate(node, objects | heap.items(objects) if is_merge else objects)
            if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict)
            else set()
        )

    def _attribute(self, owners: Objects, name: str) -> Objects:
        found, getters = self._heap.attribute(owners, name)
        # A view or a world is nothing that this analysis follows, but these two methods take things that it does.
        if name == "_make":
            found |= {Method(name, each) for each in owners}
        return found | self.call(getters, [], {}) | ({Method(name, None)} if name in ("choice", "play_out") else set())

    def call(self, callees: Objects, given: list[Objects], named: Keywords) -> Objects:
        receivers: dict[Any, Objects] = {}
        for callee in callees:
            if isinstance(callee, Method):
                receivers.setdefault(callee.function, set()).update(filter(None, [callee.receiver]))
        results = [self._call_one(function, [owners, *given], named) for function, owners in receivers.items()]
        return set().union(
            *results, *(self._call_one(each, given, named) for each in callees if not isinstance(each, Method))
        )

    def _call_one(self, callee: Any, given: list[Objects], named: Keywords) -> Objects:
        node = self.node
        # A library function that is handed itself, by way of a wrapper, would otherwise never end.
        if (callee, node) in self._calling:
            return set()
        self._calling.add((callee, node))
        results = self._dispatch(callee, given, named)
        self._calling.remove((callee, node))
        self.node = node
        return results

    def _dispatch(self, callee: Any, given: list[Objects], named: Keywords) -> Objects:
        heap = self._heap
        if isinstance(callee, Code):
            return self._enter(callee, given, named)
        if callee == "_make":
            return self.call(given[0], [], {None: heap.items(set().union(*given[1:], *named.values()))})
        if isinstance(callee, str):
            return self._library.method(callee, given, named)
        if isinstance(callee, Allocated):
            return self.call(heap.methods_named("__call__", callee), given, named) | self._library.wrapper(
                callee, given, named
            )
        value = dict if is_typeddict(callee.value) else callee.value
        if isinstance(value, FunctionType) and is_authored(value):
            return self._enter_function(value, given, named)
        if isinstance(value, type) and is_authored(value):
            return self._construct(value, given, named)
        if isinstance(value, functools.partial):
            bound = {key: heap.persistent(each) for key, each in value.keywords.items()}
            return self.call(heap.persistent(value.func), [*map(heap.persistent, value.args), *given], bound | named)
        if functions := functions_behind(value):
            return self.call(set().union(*map(heap.persistent, functions)), given, named)
        if is_authored(type(value)):
            return self.call(self._attribute({callee}, "__call__"), given, named)
        if value is super and not given:
            return set().union(*(heap.get(self._variable(each.arg)) for each in self._code.scope.parameters[:1]))
        return self._library.function(value, given, named) if callable(value) else set()

    def _enter_function(self, function: FunctionType, given: list[Objects], named: Keywords) -> Objects:
        scope = scope_of(function) if function in self._capture.functions else None
        if scope is None:
            self.refuse(f"the source of {function.__name__} cannot be found", False)
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                self._heap.add((scope, function, name), self._heap.persistent(parameter.default))
        return self._enter(Code(scope, function), given, named)

    def _enter(self, code: Code, given: list[Objects], named: Keywords) -> Objects:
        """Pass arguments to a function, and give its results so far. `run` goes through its body later."""
        self._reachable[code] = None
        signature = code.scope.node.arguments
        positional = [*signature.posonlyargs, *signature.args]
        for parameter in code.scope.parameters:
            objects = named.get(parameter.arg, set()) | named.get(None, set())
            if parameter in positional:
                objects = objects.union(*given[positional.index(parameter) :][:1])
            elif parameter in (signature.vararg, signature.kwarg):
                objects = self._heap.allocate(parameter, objects.union(*given[len(positional) :], *named.values()))
            self._heap.add((code.scope, code.function, parameter.arg), objects)
        return self._heap.get(("result", code))

    def _construct(self, cls: type, given: list[Objects], named: Keywords) -> Objects:
        heap, made = self._heap, self._heap.allocate(cls, set())
        names = list(getattr(cls, "_fields", None) or getattr(cls, "__dataclass_fields__", ()))
        for index, name in enumerate(names):
            objects = named.get(name, set()).union(named.get(None, ()), *given[index:][:1], self._defaults(cls, name))
            heap.add(("field", name), objects)
            heap.add(Allocated(cls), objects if issubclass(cls, tuple) else set())
        everything: Keywords = {None: set().union(*given, *named.values())}
        for name, arguments in (("__new__", named), ("__init__", named), ("__post_init__", everything)):
            function = getattr(cls, name, None)
            if isinstance(function, FunctionType) and is_authored(function) and not is_generated(function):
                made = made | self.call(heap.persistent(function), [made, *given], arguments)
        return made | set().union(*map(heap.persistent, getattr(cls, "__members__", {}).values()))

    def _defaults(self, cls: type, name: str) -> Objects:
        field = getattr(cls, "__dataclass_fields__", {}).get(name)
        if field is None:
            return self._heap.persistent(getattr(cls, "_field_defaults", {}).get(name))
        return self._heap.persistent(field.default) | self.call(self._heap.persistent(field.default_factory), [], {})
