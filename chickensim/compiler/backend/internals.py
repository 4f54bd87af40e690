"""Every use of a private name of numba's: taking out machine code, and compiling functions as parts of a whole.

numba optimises each function together with all that it calls, and makes machine code of the result, so a deep call
costs that work at every level. A part stays as LLVM instructions until the function that holds it all is compiled.
"""

import re
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import Compiler

from chickensim.compiler.linker import MachineCode

_latest_parts: dict[str, tuple[str, "_PartLibrary"]] = {}


def machine_code_of(compiled: Any) -> MachineCode:
    module = compiled.library._final_module
    symbols = [*module.functions, *module.global_variables]
    needs = [symbol.name for symbol in symbols if symbol.is_declaration and not symbol.name.startswith("llvm.")]
    return MachineCode(compiled.library._get_compiled_object(), compiled.fndesc.llvm_func_name, tuple(needs))


class _EmbeddingCompiler(Compiler):
    """numba refers to an array over 1 MB by its address, which would mean nothing in the next process."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        embedding = self.state.targetctx.subtarget(allow_dynamic_globals=False)
        self.state.targetctx = self.state.targetctx.subtarget(make_constant_array=embedding.make_constant_array)


class EntryCompiler(_EmbeddingCompiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()


class PartCompiler(_EmbeddingCompiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), "part")


class _EntryLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Twice, since the first pass meets the parts raw, and leaves a few percent of speed behind."""
        self._link_recursive_calls()
        super()._optimize_final_module()
        super()._optimize_final_module()

    def _link_recursive_calls(self) -> None:
        """Unless a function calls its very self, numba leaves a variable to be filled in as the code is loaded."""
        whole = self._final_module
        while waiting := [each.name for each in whole.global_variables if _is_unresolved(each)]:
            name, part = _latest_parts[_without_tags(waiting[0].removeprefix(RuntimeLinker.PREFIX))]
            address = llvm.parse_assembly(f'declare void @"{name}"()\n@"{waiting[0]}" = constant ptr @"{name}"')
            address.triple, address.data_layout = whole.triple, whole.data_layout
            whole.link_in(address)
            whole.link_in(part._get_module_for_linking(), preserve=True)


class _PartLibrary(JITCodeLibrary):
    _own_names: tuple[str, ...] = ()

    @property
    def codegen(self) -> Any:
        """numba would write to a variable in the machine code, of which there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        for name in self._own_names:
            _latest_parts[_without_tags(name)] = name, self

    def add_ir_module(self, module: Any) -> None:
        self._own_names += tuple(each.name for each in module.functions if not each.is_declaration)
        super().add_ir_module(module)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


def _is_unresolved(variable: Any) -> bool:
    return variable.is_declaration and variable.name.startswith(RuntimeLinker.PREFIX)


def _without_tags(mangled: str) -> str:
    """A function's name and argument types. A recursive call can have its serial number and options wrong."""
    tags = re.search(r"B\d+v\d+B(\d+)", mangled)
    return mangled[: tags.start()] + mangled[tags.end() + int(tags[1]) :] if tags else mangled
