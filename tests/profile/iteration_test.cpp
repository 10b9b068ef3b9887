#include "profile/rows/iteration.hpp"

#include <gtest/gtest.h>

namespace rafter::profile::iterations {
namespace {

using Does = Operation::Kind;
enum Name { counter = 1, array, other_array, pointer, x, y, sum, factor };

Linear element(int base, int64_t offset = 0) { return {{{base, 1}, {counter, 8}}, offset}; }
Operation load(int to, const Linear& address) {
  return {.kind = Does::move, .outputs = {to}, .access = Operation::Access{address, 8, true, false}};
}
Operation store(int from, const Linear& address) {
  return {.kind = Does::move, .inputs = {from}, .access = Operation::Access{address, 8, false, true}};
}
Operation compute(Does kind, int to, int first, int key) {
  return {.kind = kind, .inputs = {first, key}, .outputs = {to}, .key_input = key, .flops = 1};
}

InnerLoop loop_over(std::vector<Operation> body, int64_t step = 1) {
  body.push_back({.inputs = {counter}, .outputs = {counter}, .result = Linear{{{counter, 1}}, step}});
  body.push_back({.kind = Does::branch, .inputs = {counter}});
  return facts_of_iteration(body).loop;
}

TEST(Iteration, ACounterIsNoChain) {
  const InnerLoop loop = loop_over({load(x, element(array)), compute(Does::multiply, x, x, factor),
                                    compute(Does::add, x, x, y), store(x, element(array))});
  EXPECT_EQ(
      loop,
      (InnerLoop{
          .instructions = 6, .flops = 2, .arithmetic = 2, .loads = 1, .stores = 1, .fusable_multiplies = 1}));
}

TEST(Iteration, AProductThatIsUsedTwiceCannotBeFused) {
  EXPECT_EQ(loop_over({load(x, element(array)), compute(Does::multiply, x, x, factor),
                       store(x, element(array)), compute(Does::add, y, x, factor)})
                .fusable_multiplies,
            0);
}

TEST(Iteration, ASumIsAReductionUntilItsPartsAreUsed) {
  std::vector body{load(x, element(array)), compute(Does::add, sum, sum, x)};
  EXPECT_EQ(loop_over(body).chain, (Chain{.adds = 1, .is_reduction = true}));
  body.push_back(store(sum, element(other_array)));
  EXPECT_EQ(loop_over(body).chain, (Chain{.adds = 1}));
}

TEST(Iteration, AnFmaReducesOnlyThroughItsAddend) {
  EXPECT_TRUE(loop_over({compute(Does::fused, sum, factor, sum)}).chain->is_reduction);
  EXPECT_FALSE(loop_over({compute(Does::fused, sum, sum, factor)}).chain->is_reduction);
}

TEST(Iteration, FollowsARecurrenceThroughMemory) {
  const auto reading = [](int64_t offset) {
    return loop_over(
        {load(x, element(array, offset)), compute(Does::multiply, x, x, factor), store(x, element(array))});
  };
  EXPECT_EQ(reading(-8).chain, (Chain{.multiplies = 1, .loads = 1}));
  EXPECT_EQ(reading(8).chain, std::nullopt);
}

TEST(Iteration, TellsChasingFromGathering) {
  EXPECT_EQ(loop_over({load(pointer, {{{pointer, 1}}})}).chased_loads, 1);
  const InnerLoop gather = loop_over({load(pointer, element(array)), load(x, {{{pointer, 1}}})});
  EXPECT_EQ(gather.chased_loads, 0);
  EXPECT_EQ(gather.scattered_accesses, 1);
}

TEST(Iteration, AStepIsDenseIfItsAccessesFillIt) {
  EXPECT_EQ(loop_over({load(x, element(array))}, 2).scattered_accesses, 1);
  EXPECT_EQ(loop_over({load(x, element(array)), load(y, element(array, 8))}, 2).scattered_accesses, 0);
  const InnerLoop spilled = loop_over({load(pointer, {.constant = 64}), load(x, element(pointer))});
  EXPECT_EQ(spilled.scattered_accesses, 0);
  EXPECT_EQ(spilled.fixed_accesses, 1);
}

TEST(Iteration, SortsDivisionsByTheirDivisors) {
  const InnerLoop loop = loop_over({load(x, element(array)), compute(Does::divide, y, x, factor),
                                    compute(Does::divide, y, y, x), compute(Does::divide, y, factor, x)});
  EXPECT_EQ(loop.divisions, 3);
  EXPECT_EQ(loop.invariant_divisions, 1);
  EXPECT_EQ(loop.repeated_divisions, 1);
}

}  // namespace
}  // namespace rafter::profile::iterations
