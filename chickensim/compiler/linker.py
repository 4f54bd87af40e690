"""Loads machine code into this process and calls it, without importing numba unless the code needs it."""

import ctypes
import functools
import pickle
from dataclasses import dataclass
from typing import Any

from chickensim.compiler import c_math, callback, numpy_loops


@dataclass(frozen=True)
class MachineCode:
    object_file: bytes
    entry: str
    needs: tuple[str, ...]  # the symbols that it takes from outside


class NativeError(Exception):
    """Compiled code raised. The message names the exception that it raised."""


class _RaisedException(ctypes.Structure):
    """The start of numba's description of an exception."""

    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


# numba's calling convention: a status, with the result and any exception returned through the first two arguments.
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 4)


class NativeFunction:
    """A function of one or two addresses that returns an integer. It runs without the GIL."""

    def __init__(self, code: MachineCode) -> None:
        import llvmlite.binding as llvm

        # An engine of its own, so that no two bots can ever resolve a name to each other's code.
        self._engine = _new_engine()
        _provide(code.needs)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(code.entry)
        self._entry = _ENTRY(self.address)

    def __call__(self, first: int, second: int = 0) -> int:
        result, raised = ctypes.c_int64(), ctypes.POINTER(_RaisedException)()
        if self._entry(ctypes.byref(result), ctypes.byref(raised), first, second):
            raise NativeError(_describe(raised))
        return result.value


def free(address: int) -> None:
    """Give back a block that compiled code has had from `malloc`. A process may hold more than one C library."""
    import llvmlite.binding as llvm

    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(llvm.address_of_symbol("free"))(address)


def host_cpu() -> str:
    import llvmlite.binding as llvm

    return f"{llvm.get_process_triple()} {llvm.get_host_cpu_name()} {llvm.get_host_cpu_features().flatten()}"


@functools.cache
def prefer_conditional_moves() -> None:
    """LLVM would turn `min`, `max` and the like in a loop into branches, which a game of chance mispredicts."""
    import llvmlite.binding as llvm

    if llvm.get_process_triple().startswith("x86"):
        llvm.set_option("chickensim", "-x86-cmov-converter=false")


def _describe(raised: Any) -> str:
    try:
        kind, args, *_ = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.size))
        return f"{kind.__name__}: {args[0]}" if args else kind.__name__
    except Exception:
        return "an exception"


def _new_engine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _provide(symbols: tuple[str, ...]) -> None:
    """LLVM aborts the process over a missing symbol, so find each one first."""
    import llvmlite.binding as llvm

    for symbol in symbols:
        if symbol.startswith(numpy_loops.PREFIX):
            llvm.add_symbol(symbol, ctypes.addressof(numpy_loops.loop_and_data(symbol)))
        elif symbol.startswith(c_math.PREFIX):
            llvm.add_symbol(symbol, c_math.address_of(symbol))
        elif symbol == callback.SYMBOL:
            llvm.add_symbol(symbol, ctypes.cast(callback.answer, ctypes.c_void_p).value)
    if not all(map(llvm.address_of_symbol, symbols)):
        # The engine needs nothing from numba's C libraries, unless a `NUMBA_*` setting or a new release makes it.
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()
    if missing := [symbol for symbol in symbols if not llvm.address_of_symbol(symbol)]:
        raise LookupError(f"compiled code needs {', '.join(missing)}, which this process lacks")
