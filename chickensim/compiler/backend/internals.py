"""Every use of a private name of numba's: taking out machine code, and compiling functions as parts of a whole.

numba optimises each function together with all that it calls, and makes machine code of the result, so a deep call
costs that work at every level. A part stays as LLVM instructions until the function that holds it all is compiled.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from chickensim.compiler.linker import MachineCode


def machine_code_of(compiled: Any) -> MachineCode:
    module = compiled.library._final_module
    symbols = [*module.functions, *module.global_variables]
    needs = [symbol.name for symbol in symbols if symbol.is_declaration and not symbol.name.startswith("llvm.")]
    return MachineCode(compiled.library._get_compiled_object(), compiled.fndesc.llvm_func_name, tuple(needs))


class EntryCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()


class PartCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), "part")


class _EntryLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Twice, since the first pass meets the parts raw, and leaves a few percent of speed behind."""
        super()._optimize_final_module()
        super()._optimize_final_module()


class _PartLibrary(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        """numba would write to a variable in the machine code, of which there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0
