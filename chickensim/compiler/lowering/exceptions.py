"""`raise`, `try` and `with`.

There are no exception objects. An exception is a status, whose reason is listed with the class that Python would raise.
A hand-back is a status with no class, so no handler matches it, and it passes all the way out.
"""

import ast
from collections.abc import Callable
from typing import Any

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, Path, typed
from chickensim.compiler.lowering.calls import known_value
from chickensim.compiler.lowering.classes import own_class
from chickensim.compiler.lowering.expressions import evaluate
from chickensim.compiler.lowering.functions import call_runtime, escaping
from chickensim.compiler.lowering.program import Program, Unsupported
from chickensim.compiler.lowering.types import BOOL, NONE, Opaque, Operand, fields_in
from chickensim.compiler.lowering.variables import assign_variable
from chickensim.compiler.runtime import contexts
from chickensim.compiler.status import REASON_BITS, UNCATCHABLE

Step = Callable[[], Operand | None]


class Exceptions:
    """Writes these statements for one function. `jumps` gives the lists of the paths that return, break and so on."""

    def __init__(
        self,
        builder: Builder,
        jumps: Callable[[], list[list[Path]]],
        run_block: Callable[[list[ast.stmt]], None],
        assign: Callable[[ast.expr, Operand], None],
    ) -> None:
        self._builder, self._jumps, self._run_block, self._assign = builder, jumps, run_block, assign
        self._caught: list[str] = []  # the variables that hold the statuses of the handlers around the code at hand

    def run_raise(self, node: ast.Raise) -> None:
        builder, error = self._builder, node.exc
        if error is None:
            if not self._caught:
                raise Unsupported("`raise` by itself compiles only in a handler")
            builder.propagate(builder.variables[self._caught[-1]].parts[0], True)
        cls = getattr(evaluate(builder, error.func if isinstance(error, ast.Call) else error).type, "value", None)
        if not (isinstance(cls, type) and issubclass(cls, Exception)):
            raise Unsupported("it raises an exception")
        reason = f"it raises {cls.__name__}"
        if is_authored(cls.__init__) or is_authored(cls.__new__) or getattr(error, "keywords", None):
            raise Unsupported(reason)
        if builder.is_authored:
            # The message is never read, but working it out might fail, or draw at random.
            for argument in getattr(error, "args", []):
                evaluate(builder, argument)
        if node.cause and evaluate(builder, node.cause).type not in (NONE.type, Opaque(Exception)):
            raise Unsupported(reason)
        builder.fail(reason, cls)

    def run_try(self, node: ast.Try) -> None:
        def body() -> None:
            self._attempt(
                lambda: self._run_block(node.body),
                lambda: self._run_block(node.orelse),
                lambda status: self._handle(node.handlers, status),
            )

        def finish() -> None:
            self._run_block(node.finalbody)

        def pass_on(status: Operand) -> Operand:
            finish()
            self._builder.propagate(status.parts[0], True)

        if not node.finalbody:
            return body()
        if any(map(_yields, node.finalbody)):
            raise Unsupported("`yield` within `finally` does not compile")
        self._finally(node, body, finish, lambda status: self._if_caught(status, BaseException, pass_on, []))

    def run_with(self, node: ast.With) -> None:
        builder, (item,) = self._builder, node.items
        manager, name = escaping(builder, evaluate(builder, item.context_expr)), f".manager{len(builder.handlers)}"

        def body() -> None:
            self._run_block(node.body)

        def finish() -> Operand:
            return call_runtime(builder, contexts.leave, builder.variables[name])

        # `__exit__` could look at the exception or swallow it, so Python has to take over.
        def hand_back(status: Operand) -> Operand:
            builder.propagate(builder.emit(f"or i64 {status.parts[0]}, {UNCATCHABLE}"), False)

        if own_class(manager.type) is contexts.Suppressor and not item.optional_vars:
            caught = known_value(fields_in(manager)[0].type)
            return self._attempt(body, lambda: NONE, lambda status: self._if_caught(status, caught, lambda _: NONE, []))
        builder.bind(name, manager)
        entered = call_runtime(builder, contexts.enter, manager)
        if item.optional_vars:
            self._assign(item.optional_vars, escaping(builder, entered))
        self._finally(node, body, finish, hand_back)

    def _attempt(self, body: Step, orelse: Step, on_failure: Callable[[Operand], Operand]) -> None:
        """Write a body with its failures gathered, and then the code for its success and for its failure."""
        builder = self._builder
        builder.handlers.append([])
        ends = builder.lower_from(builder.path(), body)
        failures = builder.handlers.pop()
        builder.merge(builder.lower_after(ends, orelse) + self._after_failures(failures, on_failure))

    def _finally(self, node: ast.stmt, body: Step, finish: Step, on_failure: Callable[[Operand], Operand]) -> None:
        """Write a body, and then `finish` once for each way out of it: its end, each kind of jump, and failure."""
        builder = self._builder
        if _yields(node) and not builder.routine.runs_to_its_end:
            raise Unsupported("`yield` within `with`, or a `try` with `finally`, compiles only for a contextmanager")
        earlier = [(paths, len(paths)) for paths in self._jumps()]
        builder.handlers.append([])
        ends = builder.lower_from(builder.path(), body)
        failures = builder.handlers.pop()
        # Take out the jumps that the body has added, lead them through `finish`, and put them back.
        taken = [(paths, [paths.pop() for _ in paths[count:]]) for paths, count in earlier]
        for paths, jumping in taken:
            if jumping:
                value = builder.merge(jumping)
                paths += [path._replace(value=value) for path in builder.lower_from(builder.path(), finish)]
        builder.merge(builder.lower_after(ends, finish) + self._after_failures(failures, on_failure))

    def _after_failures(self, failures: list[Path], on_failure: Callable[[Operand], Operand]) -> list[Path]:
        builder = self._builder
        if not failures:
            return []
        status = builder.merge(failures)
        # The regions that the failure left were never closed, so what they wrote is unknown. Nothing is freed.
        memory.write_barrier(builder, "null")
        return builder.lower_from(builder.path(), lambda: on_failure(status))

    def _if_caught(
        self, status: Operand, caught: Any, handle: Callable[[Operand], Operand], later: list[ast.ExceptHandler]
    ) -> Operand:
        builder = self._builder
        matches = builder.emit(f"call i1 {_matcher(builder.program, caught)}({typed(status)[0]})")
        return builder.if_else(Operand(BOOL, (matches,)), lambda: handle(status), lambda: self._handle(later, status))

    def _handle(self, handlers: list[ast.ExceptHandler], status: Operand) -> Operand:
        """Try the handlers in their order. A status that none of them matches is passed on."""
        builder = self._builder
        if not handlers:
            builder.propagate(status.parts[0], True)
        handler, name = handlers[0], f".caught{len(self._caught)}"

        def run_handler(status: Operand) -> Operand:
            if handler.name:
                assign_variable(builder, handler.name, Operand(Opaque(Exception)))
            builder.bind(name, status)
            self._caught.append(name)
            try:
                self._run_block(handler.body)
            finally:
                self._caught.pop()
            gone = {name, handler.name} - builder.routine.scope.cells
            builder.variables = {key: value for key, value in builder.variables.items() if key not in gone}
            return NONE

        caught = known_value(evaluate(builder, handler.type).type) if handler.type else BaseException
        return self._if_caught(status, caught, run_handler, handlers[1:])


def _yields(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield) for part in ast.walk(node))


def _matcher(program: Program, caught: Any) -> str:
    """The name of a function that tells whether a status stands for an exception of some classes."""
    classes = caught if isinstance(caught, tuple) else (caught,)
    if not all(isinstance(cls, type) and issubclass(cls, BaseException) for cls in classes):
        raise Unsupported("`except` is given something other than exceptions")
    name = program.memo.setdefault(("matcher", classes), f"@matches{len(program.globals)}")

    # This is written last of all, when every reason has its number.
    def definition() -> str:
        numbers = (number for (_, raised), number in program.reasons.items() if raised and issubclass(raised, classes))
        return f"""define internal i1 {name}(i64 %status) alwaysinline {{
  %reason = and i64 %status, {(1 << REASON_BITS) - 1}
  switch i64 %reason, label %no [{" ".join(f"i64 {number}, label %yes" for number in numbers)}]
yes:
  ret i1 true
no:
  ret i1 false
}}"""

    program.globals[name] = definition
    return name
