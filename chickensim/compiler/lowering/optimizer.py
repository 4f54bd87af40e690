"""From LLVM's text to machine code for this CPU."""

import llvmlite.binding as llvm

from chickensim.compiler.linker import MachineCode, prefer_conditional_moves

# Beyond this, a quicker compile is worth more than the last of the speed.
MOST_LINES_FOR_BEST_CODE = 120_000


def machine_code(text: str, entry: str) -> MachineCode:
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
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)

    symbols = [*module.functions, *module.global_variables]
    needs = [symbol.name for symbol in symbols if symbol.is_declaration and not symbol.name.startswith("llvm.")]
    return MachineCode(machine.emit_object(module), entry, tuple(needs))
