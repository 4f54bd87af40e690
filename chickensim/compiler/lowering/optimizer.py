"""From LLVM's text to machine code for this CPU."""

import concurrent.futures
import threading

import llvmlite.binding as llvm

from chickensim.compiler.linker import MachineCode, prefer_conditional_moves

# Beyond this, a quicker compile is worth more than the last of the speed.
MOST_LINES_FOR_BEST_CODE = 120_000
# Several of LLVM's passes take time in the square of a function's length, or worse. Past the first of these counts of
# lines, a function is not searched for vectors. Past the second, it gets only a few passes that take linear time.
MOST_LINES_FOR_VECTORS, MOST_LINES_TO_OPTIMIZE = 4000, 25_000

_LONG = '"too-long-to-optimize"'
_STACK_BYTES = 2**27


def attributes_for_length(lines: int) -> str:
    return _LONG if lines > MOST_LINES_TO_OPTIMIZE else "noimplicitfloat" * (lines > MOST_LINES_FOR_VECTORS)


def machine_code(text: str, entry: str) -> MachineCode:
    if _LONG not in text:
        return _machine_code(text, entry)
    # LLVM follows a chain of sums by recursion, and a few thousand would overflow the usual stack.
    usual = threading.stack_size(_STACK_BYTES)
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        try:
            made = thread.submit(_machine_code, text, entry)
        finally:
            threading.stack_size(usual)
    return made.result()


def _machine_code(text: str, entry: str) -> MachineCode:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    prefer_conditional_moves()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    if target.name.startswith("x86"):
        features += ",-fast-dpwssd"  # or each of a layer's multiply-adds would wait four cycles for the one before
    level = 3 if text.count("\n") < MOST_LINES_FOR_BEST_CODE else 1
    relocation = "static" if target.name.startswith("x86") else "default"
    machine = target.create_target_machine(
        llvm.get_host_cpu_name(), features, level, relocation, "jitdefault", jit=True
    )
    module = llvm.parse_assembly(f'target datalayout = "{machine.target_data}"\n{text}')
    module.triple = machine.triple
    module.verify()

    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = options.slp_vectorization = True
    if _LONG in text:
        _finish_long_functions(module, llvm.create_pass_builder(machine, options))
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)

    symbols = [*module.functions, *module.global_variables]
    needs = [symbol.name for symbol in symbols if symbol.is_declaration and not symbol.name.startswith("llvm.")]
    return MachineCode(machine.emit_object(module), entry, tuple(needs))


def _finish_long_functions(module: llvm.ModuleRef, passes: llvm.PassBuilder) -> None:
    """Clear away most of what is naive, and have the usual passes skip the long functions. They still do the others."""
    quick = llvm.create_new_module_pass_manager()
    for name in ("always_inliner", "sroa", "sccp", "simplify_cfg", "instruction_combine"):
        getattr(quick, f"add_{name}_pass")()
    quick.run(module, passes)
    for function in module.functions:
        if _LONG.encode() in b" ".join(function.attributes):
            function.add_function_attribute("optnone")
