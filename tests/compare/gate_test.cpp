#include <gmock/gmock.h>

#include "base/error.hpp"
#include "compare/described_runs.hpp"
#include "compare/gate.hpp"

namespace rafter::compare {
namespace {

using namespace samples;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Rule> rules_in(const std::string& text) { return parse_rules(std::vector{text}); }

Gate gate_of(const Profile& before, const Profile& after, const std::string& rules) {
  return apply_gate(compare_profiles(before, after), rules_in(rules));
}

// Beside a loop that stays as it is.
Gate gate_of(const Loop& before, const Loop& after, const std::string& rules) {
  const Loop steady = streaming(loop_at("steady", 90, {.gflops = 40, .load_gbytes_per_s = 200}));
  return gate_of(exact_run({before, steady}), exact_run({after, steady}), rules);
}

Loop with_dram(Loop loop, double bytes, double doubt_bytes = 0) {
  loop.traffic->levels[Level::dram] = {static_cast<uint64_t>(bytes), 0, static_cast<uint64_t>(doubt_bytes)};
  return loop;
}

Loop estimated(Loop loop, double error) {
  loop.count_error = error;
  return loop;
}

TEST(Rules, AreReadAsPeopleTypeThem) {
  EXPECT_THAT(rules_in(" FLOPs = 5 %, DRAM=0.5%,Vector_Width,instructions=0,"),
              ElementsAre(Rule{Quantity::flops, 0.05}, Rule{Quantity::dram, 0.005},
                          Rule{Quantity::vector_width, 0.1}, Rule{Quantity::instructions, 0}));
}

TEST(Rules, ThatAreWrongNameTheRemedy) {
  for (const auto& [text, message] :
       std::vector<std::pair<std::string, std::string>>{{"flosp=5%", "did you mean 'flops'"},
                                                        {"vector", "did you mean 'vector-width'"},
                                                        {"xyzzy=1%", "; it takes instructions"},
                                                        {"time=5%", "measured time"},
                                                        {"gflops=5%", "measured time"},
                                                        {"flops=5", "flops=5%"},
                                                        {"flops=-5%", "a percentage"},
                                                        {"flops=nan%", "a percentage"},
                                                        {"flops=", "a percentage"},
                                                        {"dram", "needs a limit"},
                                                        {"fma=100%", "cannot fall"},
                                                        {"l2=1%,L2=2%", "twice"},
                                                        {",", "names no quantity"}}) {
    const std::string given = text;
    EXPECT_THAT([&] { rules_in(given); }, ThrowsMessage<UserError>(HasSubstr(message))) << text;
  }
}

TEST(GateOnCounts, FailsJustOverTheLimitInALoopThatTheTotalHides) {
  EXPECT_EQ(gate_of(triad_loop(), with_work_times(triad_loop(), 1.05), "flops=5%").result,
            GateResult::passed);
  const Gate gate = gate_of(triad_loop(), with_work_times(triad_loop(), 1.051), "flops=5%");
  EXPECT_EQ(gate.result, GateResult::failed);
  EXPECT_EQ(gate.checks.at(0).loop, 0U);
  EXPECT_EQ(gate.checks.at(1).outcome, Outcome::passed);
}

TEST(GateOnCounts, IgnoresTime) {
  Loop slow = triad_loop();
  slow.seconds = slow.thread_seconds = 9;
  EXPECT_EQ(gate_of(triad_loop(), slow, "flops=0,dram=0,vector-width=0,fma=0").result, GateResult::passed);
}

TEST(GateOnCounts, SeesANewLoopInTheTotal) {
  const Gate gate = gate_of(exact_run({triad_loop()}), exact_run({triad_loop(), product_loop()}), "flops=5%");
  EXPECT_EQ(gate.result, GateResult::failed);
  EXPECT_EQ(gate.checks.front().loop, std::nullopt);
}

TEST(GateOnCounts, JudgesAnEstimateByItsWholeRange) {
  const auto result = [](double growth, double error) {
    return gate_of(estimated(triad_loop(), error), estimated(with_work_times(triad_loop(), growth), error),
                   "flops=5%")
        .result;
  };
  EXPECT_EQ(result(1.02, 0.02), GateResult::passed);
  EXPECT_EQ(result(1.07, 0.02), GateResult::undecided);
  EXPECT_EQ(result(1.10, 0.02), GateResult::failed);
  EXPECT_EQ(result(1.00, 0.10), GateResult::undecided) << "twice the limit could hide in it";
}

TEST(GateOnCounts, WaivesWorkThatOneRunCountedByChance) {
  Loop brief = loop_at("setup", 70, {.gflops = 40, .seconds = 0.004});
  const Profile before = exact_run({triad_loop()});
  const Gate gate = gate_of(before, exact_run({triad_loop(), brief}), "flops=5%");
  EXPECT_EQ(gate.result, GateResult::passed);
  EXPECT_EQ(gate.checks.front().outcome, Outcome::waived);

  Profile scattered = before;
  scattered.other = {{OtherKind::minor, 0.5, brief.work}};
  scattered.total.thread_seconds += 0.5;
  scattered.total.work->add(*brief.work);
  EXPECT_EQ(gate_of(before, scattered, "flops=5%").result, GateResult::undecided);
}

TEST(GateOnCounts, ARowThatSankIntoTheMinorOnesChangesNothing) {
  const Loop brief = loop_at("setup", 70, {.gflops = 40, .seconds = 0.004});
  const Profile listed = exact_run({triad_loop(), brief});
  Profile summed = listed;
  summed.loops.pop_back();
  summed.other = {{OtherKind::minor, brief.thread_seconds, brief.work}};
  EXPECT_EQ(gate_of(listed, summed, "flops=0").checks.front().outcome, Outcome::passed);
  EXPECT_EQ(gate_of(summed, listed, "flops=0").checks.front().outcome, Outcome::passed);
}

TEST(GateOnCounts, WaivesALoopThatTookOverItsNeighbour) {
  Loop second = triad_loop();
  second.place.line = 20;
  const Gate gate =
      gate_of(exact_run({triad_loop(), second}), exact_run({with_work_times(triad_loop(), 2)}), "flops=5%");
  EXPECT_EQ(gate.result, GateResult::passed);
  EXPECT_THAT(gate.checks.front().reason.value(), HasSubstr("taken over"));
  // The neighbour's work is not what it gained.
  EXPECT_EQ(gate_of(exact_run({triad_loop(), with_work_times(second, 5)}),
                    exact_run({with_work_times(triad_loop(), 1.1)}), "flops=5%")
                .result,
            GateResult::failed);
}

TEST(GateOnTraffic, WeighsDoubtAndSize) {
  const auto result = [](const Loop& loop, double before, double after, double doubt) {
    return gate_of(with_dram(loop, before, doubt), with_dram(loop, after, doubt), "dram=10%").result;
  };
  EXPECT_EQ(result(triad_loop(), 20e9, 24e9, 0.1e9), GateResult::failed);
  EXPECT_EQ(result(triad_loop(), 20e9, 24e9, 3e9), GateResult::undecided);
  EXPECT_EQ(result(product_loop(), 1e3, 1e6, 0), GateResult::passed) << "beside 60 GB of core bytes";
  EXPECT_EQ(result(product_loop(), 2e8, 1.5e8, 2e8), GateResult::passed) << "a cold start leaves this doubt";
  EXPECT_EQ(result(product_loop(), 0, 1e9, 0), GateResult::failed);
}

TEST(GateOnWidth, FailsForNarrowerVectorsOnly) {
  const auto of_class = [](FlopClass flop_class) {
    return loop_at("f", 10, {.gflops = 4, .flop_class = flop_class});
  };
  const auto result = [&](FlopClass before, FlopClass after) {
    return gate_of(of_class(before), of_class(after), "vector-width").result;
  };
  EXPECT_EQ(result({Precision::fp64, 256}, {Precision::fp64, 128}), GateResult::failed);
  EXPECT_EQ(result({Precision::fp64, 128}, scalar), GateResult::failed);
  EXPECT_EQ(result(scalar, {Precision::fp64, 512}), GateResult::passed);
  EXPECT_EQ(result(scalar, {Precision::fp32, 32}), GateResult::passed);

  const Gate thrifty =
      gate_of(exact_run({product_loop(), of_class(scalar)}),
              exact_run({with_work_times(product_loop(), 0.05), of_class(scalar)}), "vector-width");
  EXPECT_EQ(thrifty.result, GateResult::passed);
  EXPECT_EQ(thrifty.checks.front().outcome, Outcome::waived);
}

TEST(GateOnUnknowns, NeverPassesInSilence) {
  Loop untraced = triad_loop();
  untraced.traffic.reset();
  const Gate gate = gate_of(exact_run({triad_loop()}), exact_run({untraced}), "flops=5%,dram=10%");
  EXPECT_EQ(gate.result, GateResult::undecided);
  EXPECT_THAT(gate.refusal->cause, HasSubstr("the new run has no traffic"));

  Loop uncounted = triad_loop();
  uncounted.work.reset();
  EXPECT_EQ(gate_of(triad_loop(), uncounted, "flops=5%").result, GateResult::undecided);
  const Gate never_counted = gate_of(uncounted, uncounted, "flops=5%");
  EXPECT_EQ(never_counted.result, GateResult::passed);
  EXPECT_EQ(never_counted.checks.front().outcome, Outcome::waived);

  Profile half_seen = exact_run({triad_loop()});
  half_seen.total.coverage = 0.6;
  EXPECT_EQ(gate_of(exact_run({triad_loop()}), half_seen, "flops=5%").result, GateResult::undecided);
}

TEST(GateRefusal, NamesWhatDiffersBesideTheCode) {
  const Profile before = exact_run({triad_loop()});
  const auto cause = [&](const std::string& rules, void (*change)(Profile&)) {
    Profile after = before;
    change(after);
    const Gate gate = gate_of(before, after, rules);
    return gate.result == GateResult::refused ? gate.refusal->cause : "";
  };
  EXPECT_THAT(cause("flops=5%", [](Profile& run) { run.total.threads = 2; }),
              HasSubstr("1 thread and the new one 2"));
  EXPECT_THAT(cause("flops=5%", [](Profile& run) { run.machine.features.emplace_back("avx512f"); }),
              HasSubstr("only the new one has avx512f"));
  EXPECT_THAT(cause("flops=5%", [](Profile& run) { run.exit_status = 139; }), HasSubstr("139"));
  EXPECT_THAT(cause("flops=5%", [](Profile& run) { run.delay_seconds = 1; }), HasSubstr("a stretch"));
  EXPECT_THAT(cause("flops=5%", [](Profile& run) { run.projection.emplace(); }), HasSubstr("projection"));
  const auto shrink_l3 = [](Profile& run) { run.caches.back().bytes = 12 << 20; };
  EXPECT_THAT(cause("dram=10%", shrink_l3), HasSubstr("12 MiB L3"));
  EXPECT_EQ(cause("flops=5%", shrink_l3), "");
}

}  // namespace
}  // namespace rafter::compare
