#include "profile/x86/clock_functions.hpp"

#include <sys/syscall.h>

#include <set>

namespace rafter::profile::x86 {
namespace {

CalleeKind kind_by_name(std::string_view symbol) {
  static const std::set<std::string_view> clocks{"clock",
                                                 "clock_gettime",
                                                 "gettimeofday",
                                                 "time",
                                                 "times",
                                                 "getrusage",
                                                 "timespec_get",
                                                 "omp_get_wtime",
                                                 "omp_get_wtime_",
                                                 "MPI_Wtime",
                                                 "mpi_wtime_",
                                                 "_gfortran_cpu_time_4",
                                                 "_gfortran_cpu_time_8",
                                                 "_gfortran_system_clock_4",
                                                 "_gfortran_system_clock_8"};
  symbol = symbol.substr(0, symbol.find('@'));
  if (clocks.contains(symbol) || symbol.find("_clock3nowE") != std::string_view::npos)
    return CalleeKind::clock;
  const bool is_chrono = symbol.starts_with("_ZNSt6chrono") || symbol.starts_with("_ZNKSt6chrono");
  return is_chrono || symbol == "difftime" ? CalleeKind::chrono : CalleeKind::other;
}

// In a stripped static program, the C library's clocks are known only by the system call they fall back on.
bool names_clock_system_call(const Decoded& decoded) {
  if (!decoded.is(ZYDIS_MNEMONIC_MOV) || !is_immediate(decoded.operand[1])) return false;
  const uint64_t number = decoded.operand[1].imm.value.u;
  return number == SYS_clock_gettime || number == SYS_gettimeofday || number == SYS_time;
}

CalleeKind kind_within(Module& module, const Decoded& call, const isa::FunctionAt& function_at, int depth) {
  const std::string_view symbol = callee_symbol(module, call);
  if (const CalleeKind named = kind_by_name(symbol); named != CalleeKind::other) return named;
  if (symbol == "__stack_chk_fail") return CalleeKind::arithmetic;

  // A wrapper such as `now()` is short, and calls nothing but clocks and arithmetic.
  constexpr size_t longest_wrapper = 80;
  const Function* callee = depth > 0 && call.direct_target() ? function_at(*call.direct_target()) : nullptr;
  if (!callee || !callee->loops.empty() || callee->instructions.size() > longest_wrapper)
    return CalleeKind::other;
  bool reads_clock = false, calls_other = false, names_clock = false;
  for (int i = 0; i < std::ssize(callee->instructions); ++i) {
    const Decoded decoded = decode(*callee, i);
    const Flow flow = decoded.flow();
    names_clock |= names_clock_system_call(decoded);
    if (flow == Flow::system_call) return names_clock ? CalleeKind::clock : CalleeKind::other;
    reads_clock |= reads_cycle_counter(decoded);
    if (flow == Flow::call || flow == Flow::indirect_jump ||
        (flow == Flow::jump && !callee->contains(*decoded.direct_target()))) {
      const CalleeKind inner = kind_within(module, decoded, function_at, depth - 1);
      reads_clock |= inner == CalleeKind::clock;
      calls_other |= inner == CalleeKind::other;
    }
  }
  if (calls_other) return CalleeKind::other;
  return reads_clock ? CalleeKind::clock : CalleeKind::arithmetic;
}

}  // namespace

CalleeKind kind_of_callee(Module& module, const Decoded& call, const isa::FunctionAt& function_at) {
  constexpr int deepest_wrapper = 4;
  return kind_within(module, call, function_at, deepest_wrapper);
}

}  // namespace rafter::profile::x86
