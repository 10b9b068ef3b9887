# Loops that are hard to count cheaply. The benchmarks also use some programs of tests/programs/.
rafter_program(timed_loops.c)
rafter_programs_target(bench_programs)
