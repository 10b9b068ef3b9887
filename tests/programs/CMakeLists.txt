# One small program for each thing that a profiler can get wrong. Each says at its top what it does per
# iteration; tests/run/ holds the expectations.

rafter_program(driver.c NAME driver.o NO_DRIVER FLAGS -c -fPIE)
rafter_program(chain.c)
rafter_program(forbid.c NO_DRIVER)

rafter_program(floats/exceptions.c NAME float_exceptions NO_DRIVER FLAGS -O3 LINK -lm -pthread)
rafter_program(floats/exceptions.c NAME float_exceptions_O0 NO_DRIVER FLAGS -O0 -static LINK -lm -pthread)
rafter_program(floats/exceptions.c NAME float_exceptions_avx2 X86 NO_DRIVER FLAGS -O3 -mavx2 -mfma LINK -lm -pthread)
rafter_program(floats/exceptions.c NAME float_exceptions_avx512 X86 NO_DRIVER
               FLAGS -O3 -mavx512f -mprefer-vector-width=512 LINK -lm -pthread)
rafter_program(floats/lanes.c NAME float_lanes X86 NO_DRIVER FLAGS -mavx512f)
rafter_program(floats/unwritten.c NAME unwritten_double NO_DRIVER FLAGS -O3 -DREAL=double)
rafter_program(floats/unwritten.c NAME unwritten_float NO_DRIVER FLAGS -O3 -DREAL=float)

rafter_program(compare/gated.c FLAGS -O3)
rafter_program(compare/gated.c NAME gated_moved FLAGS -O3 -DMOVED -falign-functions=256)
rafter_program(compare/gated.c NAME gated_flops FLAGS -O3 -DDEGREE=11)
rafter_program(compare/gated.c NAME gated_dram FLAGS -O3 -DPADDING=1)
rafter_program(compare/gated.c NAME gated_scalar FLAGS -O3 -fno-tree-vectorize)

foreach(level O0 O1 O2 O3)
  rafter_program(builds/triad.c NAME triad_gcc_${level} FLAGS -${level})
  rafter_program(builds/triad.c NAME triad_clang_${level} COMPILER clang FLAGS -${level})
  rafter_program(builds/triad.f90 NAME triad_gfortran_${level} COMPILER gfortran
                 FLAGS -${level} -fno-inline -fno-ipa-cp)
endforeach()
set(avx2 -O3 -mavx2 -mfma)
set(avx512 -O3 -mavx512f -mprefer-vector-width=512)
rafter_program(builds/triad.c NAME triad_avx X86 FLAGS -O3 -mavx)
rafter_program(builds/triad.c NAME triad_avx2 X86 FLAGS ${avx2})
rafter_program(builds/triad.c NAME triad_avx2_clang X86 COMPILER clang FLAGS ${avx2})
rafter_program(builds/triad.c NAME triad_avx2_fp32 X86 FLAGS ${avx2} -DREAL=float)
rafter_program(builds/triad.c NAME triad_avx512 X86 FLAGS ${avx512})
rafter_program(builds/triad.c NAME triad_avx512_stripped X86 FLAGS ${avx512} -s)
rafter_program(builds/triad.c NAME triad_pie FLAGS -O3 -fPIE -pie)
rafter_program(builds/triad.c NAME triad_no_pie FLAGS -O3 -fno-pie -no-pie)
rafter_program(builds/triad.c NAME triad_static FLAGS -O3 -static)
rafter_program(builds/triad.c NAME triad_static_pie FLAGS -O3 -fPIE -static-pie)
rafter_program(builds/triad.c NAME triad_stripped FLAGS -O3 -s)
rafter_program(builds/triad.c NAME triad_static_stripped FLAGS -O3 -static -s)
rafter_program(builds/triad.c NAME triad_no_debug_info FLAGS -O3 -g0)

foreach(name arithmetic avx2 avx512 avx512_masks gathers masked_moves memory_operands not_flops rep_strings
             stack x87)
  rafter_program(instructions/${name}.S)
endforeach()

foreach(name back_to_back_calls half_dead_registers irreducible live_flags loop_at_entry no_unwind red_zone
             short_functions)
  rafter_program(control/${name}.S)
endforeach()
rafter_program(control/no_unwind.S NAME no_unwind_stripped FLAGS -s)
foreach(name cold_part computed_goto indirect_calls jump_table recursion tiny_callee)
  rafter_program(control/${name}.c)
endforeach()
rafter_program(control/cold_part.c NAME cold_part_stripped FLAGS -s)
rafter_program(control/namesakes.c NAME namesakes.o NO_DRIVER FLAGS -c -fPIE -Dkernel=other_kernel)
rafter_program(control/namesakes.c USES namesakes.o)
rafter_program(control/jump_table.c NAME jump_table_clang COMPILER clang)
rafter_program(control/jump_table.c NAME jump_table_no_pie FLAGS -fno-pie -no-pie)
rafter_program(control/jump_table.c NAME jump_table_O0 FLAGS -O0)
rafter_program(control/generated_code.c X86)

foreach(name backtrace handler_returns hot_handler longjmp siglongjmp timer_signals)
  rafter_program(unwinding/${name}.c)
endforeach()
rafter_program(unwinding/exceptions.cpp COMPILER gxx)
rafter_program(unwinding/exceptions.cpp NAME exceptions_clang COMPILER clangxx)
rafter_program(unwinding/exceptions.cpp NAME exceptions_static COMPILER gxx FLAGS -static)
rafter_program(unwinding/non_call_exceptions.cpp COMPILER gxx FLAGS -fnon-call-exceptions)

rafter_program(libraries/library.c NAME one_flop.so NO_DRIVER FLAGS -shared -fPIC)
rafter_program(libraries/library.c NAME two_flops.so NO_DRIVER FLAGS -shared -fPIC -DTWO_FLOPS)
rafter_program(libraries/linked_library.c USES one_flop.so)
rafter_program(libraries/open_libraries.c)
rafter_program(libraries/dgemm.c LINK -lopenblas)

foreach(name crash endless exec fork job_control vfork)
  rafter_program(processes/${name}.c)
endforeach()

foreach(name blocked pthreads unjoined)
  rafter_program(threads/${name}.c FLAGS -pthread)
endforeach()
foreach(name copying_region imbalance openmp regions)
  rafter_program(threads/${name}.c FLAGS -fopenmp)
endforeach()
rafter_program(threads/openmp.c NAME openmp_nowait FLAGS -fopenmp -DWAIT=nowait)
rafter_program(threads/openmp.c NAME openmp_clang COMPILER clang FLAGS -fopenmp)
rafter_program(threads/imbalance.c NAME imbalance_clang COMPILER clang FLAGS -fopenmp)

foreach(name allocations clock_reads nest page_faults shared_callee sleep time_steps)
  rafter_program(rows/${name}.c FLAGS -O3)
endforeach()
rafter_program(rows/time_steps.c NAME time_steps_clang COMPILER clang)
rafter_program(rows/shared_callee.c NAME shared_exp FLAGS -DCALLEE=exp LINK -lm)

foreach(name calibrates checkpoint reads_own_code stops_by_alarm stops_by_clock stops_by_thread times_itself)
  rafter_program(two_runs/${name}.c)
endforeach()

rafter_program(mpi/ranks.c COMPILER mpicc)

foreach(name churn nested_callees patient_calls phases server short_phases slow_handler stiff_phases
             unsampled_callee)
  rafter_program(one_run/${name}.c FLAGS -pthread)
endforeach()
rafter_program(one_run/spinner.c X86 FLAGS -pthread)
rafter_program(one_run/unwelcoming.c X86)

rafter_program(traffic/patterns.c FLAGS -ftree-vectorize)
rafter_program(traffic/patterns.c NAME patterns_avx2 X86 FLAGS -O3 -mavx2 -mfma)
rafter_program(traffic/odd_accesses.S)
rafter_program(traffic/shared_table.c FLAGS -pthread)

rafter_programs_target(test_programs)
