// Code that jumps, calls, throws and is interrupted. Each program states its FLOPs at its top.
#include "run/trial.hpp"

namespace rafter::test {
namespace {

struct KnownProgram {
  std::string name;
  uint64_t iterations = 0;
  uint64_t flops_per_iteration = 0;

  friend std::ostream& operator<<(std::ostream& out, const KnownProgram& known) { return out << known.name; }
};

using ControlFlow = testing::TestWithParam<KnownProgram>;

TEST_P(ControlFlow, LosesNoFlop) {
  const auto& [name, iterations, flops_per_iteration] = GetParam();
  EXPECT_EQ(total_flops(count(program(name, iterations))), iterations * flops_per_iteration);
}

const KnownProgram jumps[] = {
    {"jump_table", 64'000'000, 2},         {"jump_table_clang", 64'000'000, 2},
    {"jump_table_no_pie", 64'000'000, 2},  {"jump_table_O0", 32'000'000, 2},
    {"computed_goto", 30'000'000, 4},      {"cold_part", 64'000'000, 2},
    {"cold_part_stripped", 64'000'000, 2}, {"irreducible", 80'000'000, 2},
};
INSTANTIATE_TEST_SUITE_P(Jumps, ControlFlow, testing::ValuesIn(jumps));

const KnownProgram calling[] = {
    {"tiny_callee", 60'000'000, 2},
    {"indirect_calls", 20'000'000, 8},
    {"recursion", 30'000, 4 * 1023},
};
INSTANTIATE_TEST_SUITE_P(Calls, ControlFlow, testing::ValuesIn(calling));

const KnownProgram unwinding[] = {
    {"exceptions", 60'000, 2001}, {"exceptions_clang", 60'000, 2001}, {"exceptions_static", 60'000, 2001},
    {"longjmp", 60'000, 2000},    {"backtrace", 6000, 20'000},
};
INSTANTIATE_TEST_SUITE_P(Unwinding, ControlFlow, testing::ValuesIn(unwinding));

const KnownProgram signals[] = {
    {"timer_signals", chain_length, 1},
    {"hot_handler", 1500, 100'000},
    {"handler_returns", 3000, 40'960},
};
INSTANTIATE_TEST_SUITE_P(Signals, ControlFlow, testing::ValuesIn(signals));

// The addition that faults never ends, so it does not count.
void expect_flops_up_to_each_fault(const std::string& name) {
  constexpr uint64_t faults = 3000;
  constexpr uint64_t flops_before_fault = 32'768;
  EXPECT_EQ(total_flops(count(program(name, faults))), faults * flops_before_fault);
}

TEST(Faults, HandlerMayLeaveBySiglongjmp) { expect_flops_up_to_each_fault("siglongjmp"); }
TEST(Faults, HandlerMayThrow) { expect_flops_up_to_each_fault("non_call_exceptions"); }

TEST(GeneratedCode, IsTimedAndReportedAsNotCounted) {
  const Profile profile = count(program("generated_code", chain_length));
  EXPECT_LT(profile.total.coverage.value_or(0), 0.5);
  double uncounted_seconds = 0;
  for (const Loop& loop : profile.loops) uncounted_seconds += loop.work ? 0 : loop.thread_seconds;
  for (const OtherRow& row : profile.other) {
    if (row.kind == OtherKind::uncounted) uncounted_seconds += row.thread_seconds;
  }
  EXPECT_GT(uncounted_seconds, profile.total.thread_seconds / 2);
}

}  // namespace
}  // namespace rafter::test
