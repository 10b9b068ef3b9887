# Loops that are hard to count cheaply. The benchmarks also use some programs of tests/programs/.
rafter_program(branchy_loop.c)
rafter_program(short_inner_loop.c)
rafter_program(timed_loops.c)
rafter_programs_target(bench_programs)
