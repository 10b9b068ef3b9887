pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

set(sources
  binary/debug_info.cpp
  binary/elf_image.cpp
  binary/exception_tables.cpp
  binary/frame_rules.cpp
  binary/function.cpp
  binary/module.cpp
  binary/symbols.cpp
  process/address_space.cpp
  process/child.cpp
  process/guardian.cpp
  process/input_replay.cpp
  process/perf_ring.cpp
  process/perf_sampler.cpp
  process/process_memory.cpp
  process/ptrace_sampler.cpp
  process/signal_watch.cpp
  process/tracer.cpp
  process/watched_run.cpp
  profiler.cpp
  rows/counted_code.cpp
  rows/footprint.cpp
  rows/function_index.cpp
  rows/nests_from_shape.cpp
  rows/nests_from_source.cpp
  rows/row_map.cpp
  rows/row_report.cpp
  rows/sample_log.cpp
  rows/timed_code.cpp
  rows/unsteady_loops.cpp
  rows/unwind.cpp
  rows/wall_time.cpp)

if(RAFTER_COUNTING)
  find_package(zydis REQUIRED)
  set(decoder Zydis::Zydis)
  list(APPEND sources
    counting/code_placement.cpp
    counting/copies.cpp
    counting/copy_graph.cpp
    counting/counted_run.cpp
    counting/counter_block.cpp
    counting/counter_plan.cpp
    counting/patched_module.cpp
    counting/patched_process.cpp
    x86/assembler.cpp
    x86/branch_index.cpp
    x86/clock_flow.cpp
    x86/clock_functions.cpp
    x86/code_survey.cpp
    x86/counter_code.cpp
    x86/data_accesses.cpp
    x86/decoded.cpp
    x86/function_bounds.cpp
    x86/function_copy.cpp
    x86/function_decoder.cpp
    x86/instruction_work.cpp
    x86/jump_tables.cpp
    x86/machine_state.cpp
    x86/module_copy.cpp
    x86/patch_plan.cpp
    x86/thread_registers.cpp
    x86/unsteady_exits.cpp)
  # Never linked here, but still compiled and linted.
  add_library(rafter_generic_isa OBJECT generic/isa.cpp)
  target_link_libraries(rafter_generic_isa PRIVATE rafter::base)
  rafter_warnings(rafter_generic_isa)
else()
  list(APPEND sources generic/isa.cpp)
endif()

rafter_library(profile SOURCES ${sources} PUBLIC rafter::schema PkgConfig::libdw ${decoder} PRIVATE Threads::Threads)
set_source_files_properties(profiler.cpp PROPERTIES COMPILE_DEFINITIONS RAFTER_COUNTING=$<BOOL:${RAFTER_COUNTING}>)
