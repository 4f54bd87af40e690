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
from chickensim.compiler.frontend.desugar import Imported, Inner
from chickensim.compiler.frontend.generated import is_generated
from chickensim.compiler.frontend.library_calls import LibraryCalls
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.referents import Code, Fresh, Lasting, Method, Named, Referents, Things
from chickensim.compiler.frontend.scopes import scope_of
from chickensim.compiler.frontend.source import imported_by, outside_value
from chickensim.compiler.frontend.wrappers import functions_behind
from chickensim.compiler.sites import Obstacle


def refuse_state(capture: Capture) -> None:
    """Raises Obstacle."""
    _Analysis(capture).run()


class _Analysis:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._known = Referents(capture)
        self._library = LibraryCalls(self._known, self)
        self._reached: dict[Code, None] = {}
        self._calling: Things = set()
        self._code: Any = None
        self.node: Any = None

    def run(self) -> None:
        known, size = self._known, -1
        while size != (size := known.size() + len(self._reached)):
            self.call(known.lasting(self._capture.choose), [], {})
            if self._capture.instance is not None:
                self.call(self._attribute(known.lasting(self._capture.instance), "round_over"), [], {})
            for function, instances in known.special_methods():
                arguments = [instances] * function.__code__.co_argcount
                known.add(("special", function.__name__), self.call(known.lasting(function), arguments, {}))
            for code in list(self._reached):
                self._code = code
                self._block(code.scope.node.body)

    def refuse(self, reason: str, keeps_state: bool = True) -> None:
        source = self._capture.sources.index(self._code.function.__code__.co_filename) if self._code else 0
        raise Obstacle(source, getattr(self.node, "lineno", 0), reason, keeps_state)

    def change(self, targets: Things, stored: Things, label: Hashable = None) -> None:
        if any(isinstance(each, Lasting) and effects.can_change(each.value) for each in targets):
            self.refuse("it changes a value that lasts from move to move")
        for key in [("field", label)] if label else targets:
            self._known.add(key, stored)

    def _block(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: Any) -> None:
        self.node = node if hasattr(node, "lineno") else self.node
        match node:
            case ast.Assign(targets, value):
                things = self._value(value)
                for target in targets:
                    self._assign(target, things)
            case ast.AugAssign(target, _, value):
                old, added = self._value(target), self._known.items(self._value(value))
                self.change({each for each in old if self._known.changes_in_place(each)}, added)
                self._assign(target, self._known.fresh(node, added | self._known.items(old)))
            case ast.For(target, iterable, body, orelse):
                self._assign(target, self._known.items(self._value(iterable)))
                self._block([*body, *orelse])
            case ast.If(test, body, orelse) if (is_on := self._switch(test)) is not None:
                self._block(body if is_on else orelse)
            case ast.Return(value) if value:
                self._known.add(("result", self._code), self._value(value))
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, set())
            case ast.withitem(manager, target) if target:
                things = self._value(manager)
                self._assign(target, things | self._known.items(things) | self._known.get(("special", "__enter__")))
            case ast.Match(subject):
                things = self._known.within(self._value(subject))
                for name in filter(None, (getattr(part, "name", None) for part in ast.walk(node))):
                    self._known.add(self._variable(name), things)
                self._block(ast.iter_child_nodes(node))
            case ast.ClassDef() | ast.AsyncFunctionDef():
                self.refuse("a class or coroutine that is defined inside a function does not compile", False)
            case ast.expr():
                self._value(node)
            case _:
                self._block(ast.iter_child_nodes(node))

    def _switch(self, test: ast.expr) -> bool | None:
        """The truth of a flag from the top of the file. Any line that could set it is refused."""
        if not isinstance(test, ast.Name) or self._code.scope.owner_of(test.id):
            return None
        value = outside_value(self._code.function, test.id)
        return bool(value) if type(value) in (bool, int, type(None)) else None

    def _variable(self, name: str) -> Hashable:
        return self._code.scope.owner_of(name), self._code.function, name

    def _assign(self, target: ast.expr, things: Things) -> None:
        self.node = target
        match target:
            case ast.Name(name) if self._code.scope.owner_of(name) is None:
                self.refuse(f"it sets '{name}', which lasts from move to move")
            case ast.Name(name):
                self._known.add(self._variable(name), things)
            case ast.Attribute(owner, name):
                owners = self._value(owner)
                self.change(owners, things, name)
                for setter in self._known.setters(name):
                    self.call(setter, [owners, things], {})
            case ast.Subscript(owner, index):
                self._store(owner, index, things)
            case ast.Starred(inner):
                self._assign(inner, self._known.fresh(target, things))
            case ast.Tuple(parts) | ast.List(parts):
                is_plain = not any(isinstance(part, ast.Starred) for part in parts)
                for place, part in enumerate(parts):
                    self._assign(part, self._known.items(things, place if is_plain else None))

    def _store(self, owner: ast.expr, index: ast.expr, things: Things) -> None:
        stored = self._known.items(things) if isinstance(index, ast.Slice) else things
        self.change(self._value(owner), stored | self._value(index))

    def _value(self, node: Any) -> Things:
        known = self._known
        match node:
            case ast.Name(name) if self._code.scope.owner_of(name):
                return known.get(self._variable(name))
            case ast.Name(name):
                return known.lasting(outside_value(self._code.function, name))
            case ast.Constant(value):
                return known.lasting(value)
            case Imported():
                return known.lasting(imported_by(self._code.function, node.statement).get(node.name))
            case Inner():
                code = Code(self._code.scope.inner[node], self._code.function)
                for name, default in zip(node.default_names, node.defaults, strict=True):
                    known.add((code.scope, code.function, name), self._value(default))
                return {code}
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner), name)
            case ast.Subscript(owner, index):
                owners = self._value(owner)
                self._value(index)
                self.node = node
                self.change({each for each in owners if known.fills_in_when_read(each)}, set())
                return known.subscripted(owners, index, node)
            case ast.Call(function, arguments, keywords):
                callees, named = self._value(function), {each.arg: self._value(each.value) for each in keywords}
                given = [self._value(argument) for argument in arguments]
                if any(isinstance(argument, ast.Starred) for argument in arguments) or None in named:
                    named[None] = known.items(named.get(None, set())).union(*given)
                self.node = node
                return self.call(callees, given, named)
            case ast.Starred(inner):
                return known.items(self._value(inner))
            case ast.NamedExpr(target, value):
                self._assign(target, things := self._value(value))
                return things
            case ast.Yield(value) | ast.YieldFrom(value) if value:
                things = self._value(value)
                known.add(
                    ("result", self._code),
                    self._known.fresh(self._code, things if type(node) is ast.Yield else known.items(things)),
                )
                return set()
        parts = [self._value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        things = set().union(*parts)
        if isinstance(node, ast.IfExp | ast.BoolOp):
            return things
        if isinstance(node, ast.Tuple) and not any(isinstance(part, ast.Starred) for part in node.elts):
            for place, part in enumerate(parts):
                known.add((Fresh(node), place), part)
        if isinstance(node, ast.BinOp):
            return (
                self._known.fresh(node, known.items({each for each in things if not known.is_array(each)}))
                | known.operator_results()
            )
        is_merge = isinstance(node, ast.Dict) and None in node.keys
        return (
            self._known.fresh(node, things | known.items(things) if is_merge else things)
            if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict)
            else set()
        )

    def _attribute(self, owners: Things, name: str) -> Things:
        found, getters = self._known.attribute(owners, name)
        # A view or a world is nothing that this analysis follows, but these two methods take things that it does.
        if name == "_make":
            found |= {Method(name, each) for each in owners}
        return found | self.call(getters, [], {}) | ({Method(name, None)} if name in ("choice", "play_out") else set())

    def call(self, callees: Things, given: list[Things], named: Named) -> Things:
        receivers: dict[Any, Things] = {}
        for callee in callees:
            if isinstance(callee, Method):
                receivers.setdefault(callee.function, set()).update(filter(None, [callee.receiver]))
        results = [self._call_one(function, [owners, *given], named) for function, owners in receivers.items()]
        return set().union(
            *results, *(self._call_one(each, given, named) for each in callees if not isinstance(each, Method))
        )

    def _call_one(self, callee: Any, given: list[Things], named: Named) -> Things:
        node = self.node
        if (callee, node) in self._calling:
            return set()
        self._calling.add((callee, node))
        results = self._dispatch(callee, given, named)
        self._calling.remove((callee, node))
        self.node = node
        return results

    def _dispatch(self, callee: Any, given: list[Things], named: Named) -> Things:
        known = self._known
        if isinstance(callee, Code):
            return self._enter(callee, given, named)
        if callee == "_make":
            return self.call(given[0], [], {None: known.items(set().union(*given[1:], *named.values()))})
        if isinstance(callee, str):
            return self._library.method(callee, given, named)
        if isinstance(callee, Fresh):
            return self.call(known.methods_named("__call__", callee), given, named) | self._library.wrapper(
                callee, given, named
            )
        value = dict if is_typeddict(callee.value) else callee.value
        if isinstance(value, FunctionType) and is_authored(value):
            return self._enter_function(value, given, named)
        if isinstance(value, type) and is_authored(value):
            return self._construct(value, given, named)
        if isinstance(value, functools.partial):
            bound = {key: known.lasting(each) for key, each in value.keywords.items()}
            return self.call(known.lasting(value.func), [*map(known.lasting, value.args), *given], bound | named)
        if functions := functions_behind(value):
            return self.call(set().union(*map(known.lasting, functions)), given, named)
        if is_authored(type(value)):
            return self.call(self._attribute({callee}, "__call__"), given, named)
        if value is super and not given:
            return set().union(*(known.get(self._variable(each.arg)) for each in self._code.scope.parameters[:1]))
        return self._library.function(value, given, named) if callable(value) else set()

    def _enter_function(self, function: FunctionType, given: list[Things], named: Named) -> Things:
        scope = scope_of(function) if function in self._capture.functions else None
        if scope is None:
            self.refuse(f"the source of {function.__name__} cannot be found", False)
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                self._known.add((scope, function, name), self._known.lasting(parameter.default))
        return self._enter(Code(scope, function), given, named)

    def _enter(self, code: Code, given: list[Things], named: Named) -> Things:
        self._reached[code] = None
        signature = code.scope.node.arguments
        positional = [*signature.posonlyargs, *signature.args]
        for parameter in code.scope.parameters:
            things = named.get(parameter.arg, set()) | named.get(None, set())
            if parameter in positional:
                things = things.union(*given[positional.index(parameter) :][:1])
            elif parameter in (signature.vararg, signature.kwarg):
                things = self._known.fresh(parameter, things.union(*given[len(positional) :], *named.values()))
            self._known.add((code.scope, code.function, parameter.arg), things)
        return self._known.get(("result", code))

    def _construct(self, cls: type, given: list[Things], named: Named) -> Things:
        known, made = self._known, self._known.fresh(cls, set())
        names = list(getattr(cls, "_fields", None) or getattr(cls, "__dataclass_fields__", ()))
        for place, name in enumerate(names):
            things = named.get(name, set()).union(named.get(None, ()), *given[place:][:1], self._defaults(cls, name))
            known.add(("field", name), things)
            known.add(Fresh(cls), things if issubclass(cls, tuple) else set())
        everything: Named = {None: set().union(*given, *named.values())}
        for name, arguments in (("__new__", named), ("__init__", named), ("__post_init__", everything)):
            function = getattr(cls, name, None)
            if isinstance(function, FunctionType) and is_authored(function) and not is_generated(function):
                made = made | self.call(known.lasting(function), [made, *given], arguments)
        return made | set().union(*map(known.lasting, getattr(cls, "__members__", {}).values()))

    def _defaults(self, cls: type, name: str) -> Things:
        field = getattr(cls, "__dataclass_fields__", {}).get(name)
        if field is None:
            return self._known.lasting(getattr(cls, "_field_defaults", {}).get(name))
        return self._known.lasting(field.default) | self.call(self._known.lasting(field.default_factory), [], {})
