#include "support/awkward_programs.hpp"

#include "support/profiling.hpp"

namespace rafter::support {

std::vector<AwkwardProgram> awkward_programs() {
  const std::string one = program_path("one_flop.so"), two = program_path("two_flops.so");
  return {
      {"back_to_back_calls", 30'000'000},
      {"backtrace", 6000},
      {"blocked", 150'000'000},
      {"churn", 200},
      {"cold_part", 64'000'000},
      {"computed_goto", 30'000'000},
      {"exceptions", 40'000},
      {"exceptions_static", 40'000},
      {"exec", 80'000'000, program_command("chain", 80'000'000)},
      {"fork", 80'000'000},
      {"generated_code", 100'000'000},
      {"handler_returns", 3000},
      {"hot_handler", 1500},
      {"indirect_calls", 20'000'000},
      {"irreducible", 80'000'000},
      {"half_dead_registers", 60'000'000},
      {"job_control", 80'000'000},
      {"jump_table", 64'000'000},
      {"live_flags", 80'000'000},
      {"longjmp", 60'000},
      {"no_unwind_stripped", 140'000'000},
      {"non_call_exceptions", 4000},
      {"open_libraries", 40'000'000, {one, two, one, one}},
      {"openmp", 100'000'000},
      {"patient_calls", 150'000'000},
      {"pthreads", 300'000'000, {"50"}},
      {"recursion", 30'000},
      {"red_zone", 50'000'000},
      {"rep_strings", 4'000'000},
      {"short_functions", 20'000'000},
      {"siglongjmp", 4000},
      {"slow_handler", 15'000'000},
      {"timer_signals", 150'000'000},
      {"unjoined", 150'000'000},
      {"vfork", 60'000'000},
  };
}

}  // namespace rafter::support
