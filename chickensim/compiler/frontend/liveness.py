"""Which variables each loop carries from one iteration to the next. What the others held can be freed.

This is the usual backward analysis, on the syntax tree. It errs towards calling a variable live.
"""

import ast
import functools
from collections.abc import Sequence

from chickensim.compiler.frontend.desugar import FunctionExpr
from chickensim.compiler.frontend.scopes import Scope

Names = frozenset[str]
_NONE: Names = frozenset()


@functools.lru_cache(maxsize=2048)
def live_at_loops(scope: Scope) -> dict[ast.AST, Names]:
    """By loop, the variables that may be read after its head is reached, before they are next assigned."""
    analysis = _Liveness(scope)
    analysis.live_before(scope.node.body, _NONE, _NONE, _NONE)
    nodes = [node for statement in scope.node.body for node in ast.walk(statement)]
    # An exception can reach a handler, and so all that follows it, from anywhere in a `try` or a `with`.
    always = analysis.reads(*scope.node.body) if any(isinstance(node, ast.Try | ast.With) for node in nodes) else _NONE
    return {loop: names | always | scope.cells for loop, names in analysis.at_head.items()}


class _Liveness:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.at_head: dict[ast.AST, Names] = {}

    def reads(self, *trees: ast.AST) -> Names:
        names = set()
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                names.add(node.id)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                names.add(node.target.id)
            elif isinstance(node, FunctionExpr):
                names.update(self._scope.inner[node].free)
        return frozenset(names)

    def live_before(self, statements: Sequence[ast.stmt], live: Names, at_break: Names, at_continue: Names) -> Names:
        """The variables that are live before some statements, given those that are live at each way out of them."""
        for statement in reversed(statements):
            live = self._live_before_statement(statement, live, at_break, at_continue)
        return live

    def _live_before_statement(self, node: ast.stmt, live: Names, at_break: Names, at_continue: Names) -> Names:
        match node:
            case ast.Assign(targets):
                return live - _assigned(*targets) | self.reads(node)
            case ast.If(test, body, orelse):
                arms = (self.live_before(arm, live, at_break, at_continue) for arm in (body, orelse))
                return self.reads(test).union(*arms)
            case ast.For() | ast.While():
                return self._live_before_loop(node, live, self.live_before(node.orelse, live, at_break, at_continue))
            case ast.With(items, body):
                return self.reads(*items) | self.live_before(body, live, at_break, at_continue)
            case ast.Try():
                for block in (node.body, node.orelse, node.finalbody, *(handler.body for handler in node.handlers)):
                    self.live_before(block, live, at_break, at_continue)
                return live | self.reads(node)
            case ast.Break():
                return at_break
            case ast.Continue():
                return at_continue
        return live | self.reads(node)

    def _live_before_loop(self, node: ast.For | ast.While, after: Names, at_end: Names) -> Names:
        each_iteration = node.target if isinstance(node, ast.For) else node.test
        defined = _assigned(node.target) if isinstance(node, ast.For) else _NONE
        head = at_end | self.reads(each_iteration)
        # The second time gives the loops inside all that this one carries.
        for _ in range(2):
            head |= self.live_before(node.body, head, after, head) - defined
        self.at_head[node] = head
        return head | self.reads(node.iter) if isinstance(node, ast.For) else head


def _assigned(*targets: ast.expr) -> Names:
    """The names that an assignment is sure to bind."""
    names = {target.id for target in targets if isinstance(target, ast.Name)}
    nested = (_assigned(*target.elts) for target in targets if isinstance(target, ast.Tuple | ast.List))
    return frozenset(names.union(*nested))
