// Loops in assembly, whose every instruction, FLOP and byte is known. The sources show the sums.
#include "run/trial.hpp"

namespace rafter::test {
namespace {

constexpr FlopClass fp32(int vector_bits) { return {Precision::fp32, vector_bits}; }
constexpr FlopClass fp64(int vector_bits) { return {Precision::fp64, vector_bits}; }

struct KnownLoop {
  std::string name;
  uint64_t iterations_in_2_to_the_20 = 0;  // a power of two completes every cycle of masks and branches
  Work per_iteration;
  std::string feature;

  friend std::ostream& operator<<(std::ostream& out, const KnownLoop& loop) { return out << loop.name; }
};

using Assembly = testing::TestWithParam<KnownLoop>;

TEST_P(Assembly, IsCountedExactly) {
  const KnownLoop& known = GetParam();
  require_feature(known.feature);
  const uint64_t iterations = known.iterations_in_2_to_the_20 << 20;
  Work expected;
  expected.add(known.per_iteration, iterations);

  const Profile profile = count(program(known.name, iterations));
  EXPECT_EQ(work_of(hottest(profile)), expected);
  expect_rate_unless_speed_changed(hottest(profile));
}

const KnownLoop instructions[] = {
    {"arithmetic",
     20,
     {.instructions = 14,
      .flops_by_class = {{fp32(32), 1}, {fp32(128), 12}, {fp64(64), 5}, {fp64(128), 6}},
      .division_flops = 8}},
    {"not_flops", 100, {.instructions = 14, .min_max_ops = 5, .compare_ops = 3, .convert_ops = 5}},
    {"memory_operands",
     80,
     {.instructions = 15,
      .flops_by_class = {{fp64(64), 1}},
      .load_bytes = 43,
      .store_bytes = 44,
      .non_temporal_bytes = 16}},
    {"stack",
     100,
     {.instructions = 7, .flops_by_class = {{fp64(64), 1}}, .load_bytes = 32, .store_bytes = 16}},
    {"x87",
     40,
     {.instructions = 7,
      .flops_by_class = {{{Precision::fp80, 80}, 3}},
      .division_flops = 1,
      .load_bytes = 18,
      .store_bytes = 4}},
    {"rep_strings", 4, {.instructions = 16, .load_bytes = 136, .store_bytes = 168}},
    {"avx2",
     100,
     {.instructions = 9,
      .flops_by_class = {{fp32(256), 16}, {fp64(64), 2}, {fp64(128), 4}, {fp64(256), 12}},
      .fma_flops = 30,
      .load_bytes = 56,
      .store_bytes = 32},
     "avx2"},
    {"masked_moves",
     60,
     {.instructions = 6, .flops_by_class = {{fp64(256), 4}}, .load_bytes = 16, .store_bytes = 16},
     "avx"},
    {"gathers", 25, {.instructions = 8, .flops_by_class = {{fp64(256), 4}}, .load_bytes = 48}, "avx2"},
    {"avx512",
     100,
     {.instructions = 6,
      .flops_by_class = {{fp32(512), 16}, {fp64(512), 24}},
      .fma_flops = 16,
      .load_bytes = 72,
      .store_bytes = 64},
     "avx512f"},
    {"avx512_masks",
     30,
     {.instructions = 11,
      .flops_by_class = {{fp32(512), 8}, {fp64(64), 1}, {fp64(512), 8}},
      .fma_flops = 8,
      .load_bytes = 64,
      .store_bytes = 32},
     "avx512f"},
};
INSTANTIATE_TEST_SUITE_P(Instructions, Assembly, testing::ValuesIn(instructions));

const Work add_from_memory{.instructions = 3, .flops_by_class = {{fp64(64), 1}}, .load_bytes = 8};

const KnownLoop awkward_code[] = {
    {"no_unwind", 140, add_from_memory},
    {"no_unwind_stripped", 140, add_from_memory},
    {"loop_at_entry", 100, {.instructions = 2, .flops_by_class = {{fp64(64), 1}}}},
    {"short_functions",
     30,
     {.instructions = 10, .flops_by_class = {{fp32(128), 4}}, .load_bytes = 24, .store_bytes = 24}},
    {"back_to_back_calls",
     30,
     {.instructions = 14, .flops_by_class = {{fp64(64), 4}}, .load_bytes = 32, .store_bytes = 32}},
    {"red_zone",
     100,
     {.instructions = 7, .flops_by_class = {{fp64(64), 1}}, .load_bytes = 16, .store_bytes = 16}},
    {"live_flags", 80, {.instructions = 13, .flops_by_class = {{fp64(64), 1}}}},
};
INSTANTIATE_TEST_SUITE_P(AwkwardCode, Assembly, testing::ValuesIn(awkward_code));

}  // namespace
}  // namespace rafter::test
