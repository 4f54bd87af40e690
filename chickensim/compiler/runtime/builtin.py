"""The builtins that reduce an iterable to one value."""

import math
import operator
import sys
from typing import Any

from chickensim.bot.sequences import Moves
from chickensim.compiler.runtime.primitives import ABSENT, assume, hand_back, reads_only_its_argument
from chickensim.compiler.runtime.ranking import favourite
from chickensim.compiler.runtime.registry import implements
from chickensim.core.bits import pick
from chickensim.core.values import inlined

_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
_INTEGERS_ARE_COMPENSATED = sys.version_info >= (3, 14)


@implements(max)
def greatest(*given: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.gt, given, key, default)


@implements(min)
def least(*given: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.lt, given, key, default)


def _extreme(beats: Any, given: Any, key: Any, default: Any) -> Any:
    if len(given) != 1:
        if default is not ABSENT or not len(given):
            hand_back("max() or min() is given the wrong arguments")
        return _best_of(beats, given, key, default)
    if isinstance(given[0], Moves) and default is ABSENT and reads_only_its_argument(key):
        return favourite(given[0], key, beats)
    return _best_of(beats, given[0], key, default)


@inlined
def _best_of(beats: Any, items: Any, key: Any, default: Any) -> Any:
    is_first = True
    for item in items:
        worth = item if key is None else key(item)
        if is_first:
            best, best_worth, is_first = item, worth, False
        else:
            best, best_worth = pick(beats(worth, best_worth), (item, worth), (best, best_worth))
    if not is_first:
        return best
    if default is ABSENT:
        raise ValueError
    return default


@inlined
def sum_from_the_left(iterable: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        hand_back("sum() of strings does not compile")
    for item in iterable:
        start = start + item
    return start


@implements(sum)
def total(iterable: Any, /, start: Any = 0) -> Any:
    """Python's own, which from 3.12 on makes up for rounding as long as it meets only its own numbers."""
    assume("sums")
    if not _SUM_IS_COMPENSATED or type(start) not in (int, float):
        return sum_from_the_left(iterable, start)
    lost, is_careful = 0.0, True
    for item in iterable:
        if is_careful and isinstance(start, float) and (type(item) is float or isinstance(item, int)):
            number, before = float(item), start
            start = before + number
            if _INTEGERS_ARE_COMPENSATED or isinstance(item, float):
                lost += (before - start) + number if abs(before) >= abs(number) else (number - start) + before
        else:
            start, lost = (start + lost if lost and math.isfinite(lost) else start) + item, 0.0
            is_careful &= type(item) in (int, bool, float)
    return start + lost if lost and math.isfinite(lost) else start


@implements(any)
@inlined
def any_true(iterable: Any, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if item:
            return True
    return False


@implements(all)
@inlined
def all_true(iterable: Any, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if not item:
            return False
    return True
