"""In a worker: clocks that can be set wrong, to show whether a bot's moves depend on the time."""

import contextlib
import datetime
import time
from collections.abc import Callable, Iterator
from typing import Any

_COUNTERS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


class Clocks:
    """Clocks that run `ahead` seconds fast. Only a bot that is loaded inside `installed` is sure to see them."""

    def __init__(self) -> None:
        self.ahead = 0.0
        self.were_read = False

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        counters = {name: self._counter(getattr(time, name), float) for name in _COUNTERS}
        counters |= {f"{name}_ns": self._counter(getattr(time, f"{name}_ns"), _nanoseconds) for name in _COUNTERS}
        now = counters["time"]
        calendars = {name: _defaulting_to(now, getattr(time, name)) for name in ("localtime", "gmtime", "ctime")}

        class DateTime(datetime.datetime):
            @classmethod
            def now(cls, tz: Any = None) -> Any:
                return cls.fromtimestamp(now(), tz)

        # date.today and datetime.today call time.time themselves.
        with _replacing(time, **counters, **calendars), _replacing(datetime, datetime=DateTime):
            yield

    def _counter(self, true: Callable[[], Any], in_its_unit: Callable[[float], Any]) -> Any:
        def read() -> Any:
            self.were_read = True
            return true() + in_its_unit(self.ahead)

        return read


@contextlib.contextmanager
def _replacing(module: object, **members: object) -> Iterator[None]:
    originals = {name: getattr(module, name) for name in members}
    vars(module).update(members)
    try:
        yield
    finally:
        vars(module).update(originals)


def _nanoseconds(seconds: float) -> int:
    return int(seconds * 1e9)


def _defaulting_to(now: Callable[[], float], convert: Callable[[float], Any]) -> Any:
    return lambda seconds=None: convert(now() if seconds is None else seconds)
