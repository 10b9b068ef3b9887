#include "run/trial.hpp"
#include "schema/fp_check_json.hpp"

namespace rafter::test {
namespace {

using enum FpEventKind;

struct Checked {
  Outcome outcome;
  FpCheck check;

  const FpEvent& first(FpEventKind kind) const {
    const auto found = std::ranges::find(check.events, kind, &FpEvent::kind);
    if (found == check.events.end())
      throw std::runtime_error("no such event in:\n" + outcome.output + outcome.errors);
    return *found;
  }
};

Checked check_floats(const char* flag, const std::string& name, const std::string& argument) {
  require_counting();
  if (const auto reason = why_unavailable(name)) skip(*reason);
  const Trial trial;
  const Outcome outcome = run(trial.command({flag}, {program_path(name), argument}));
  return {outcome, fp_check_from_json(json::Field::read(trial.json_path))};
}

// Also expects the results and the flags of a plain run.
Checked check_exceptions(const std::string& argument, const std::string& name = "float_exceptions") {
  Checked checked = check_floats("--fp-check", name, argument);
  EXPECT_THAT(checked.outcome.output, testing::StartsWith(run({program_path(name), argument}).output));
  return checked;
}

int marked_line(const std::string& marker) { return line_of("floats/exceptions.c", "// " + marker); }

class BuildsUnderFpCheck : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(BuildsUnderFpCheck, GiveTheFirstOfEachKindWithLineAndOperands) {
  require_feature(GetParam().second);
  const Checked checked = check_exceptions("errors", GetParam().first);
  EXPECT_EQ(checked.outcome.status, 1);
  ASSERT_EQ(checked.check.events.size(), 3);
  const FpEvent& division = checked.first(division_by_zero);
  EXPECT_EQ(division.place.line, marked_line("quotient"));
  EXPECT_EQ(division.first.expression, "3 / 0 = inf");
  EXPECT_EQ(division.first.lane, 13 % division.first.lanes);
  EXPECT_EQ(division.count, 1);
  EXPECT_EQ(division.callers.at(0).line, marked_line("call of divide"));
  EXPECT_EQ(checked.first(invalid).first.expression, "0 / 0 = NaN");
  EXPECT_EQ(checked.first(overflow).place.line, marked_line("square"));
  EXPECT_THAT(checked.first(overflow).first.expression, testing::StartsWith("1e+200 * 1e+200"));
}

TEST_P(BuildsUnderFpCheck, NameAShortLoopWithSubnormalsRightAfterALongOne) {
  require_feature(GetParam().second);
  const Checked checked = check_exceptions("subnormal", GetParam().first);
  EXPECT_EQ(checked.outcome.status, 0);
  // In a static program, printf comes third.
  ASSERT_GE(checked.check.events.size(), 2) << checked.outcome.output;
  EXPECT_EQ(checked.check.events[0].loop.value().function, "decay");
  EXPECT_EQ(checked.check.events[0].place.line, marked_line("decay line"));
  EXPECT_FALSE(checked.check.events[0].count_is_exact);
  EXPECT_EQ(checked.check.events[1].loop.value().line, marked_line("halve"));
}

INSTANTIATE_TEST_SUITE_P(All, BuildsUnderFpCheck,
                         testing::Values(std::pair{"float_exceptions", ""},
                                         std::pair{"float_exceptions_O0", ""},
                                         std::pair{"float_exceptions_avx2", "avx2"},
                                         std::pair{"float_exceptions_avx512", "avx512f"}),
                         [](const auto& test) { return test.param.first; });

TEST(FpCheck, PassesACleanProgram) {
  const Checked checked = check_exceptions("nothing");
  EXPECT_EQ(checked.outcome.status, 0);
  EXPECT_TRUE(checked.check.events.empty());
  EXPECT_THAT(checked.check.notes, testing::IsEmpty());
}

TEST(FpCheck, RaisesNoFlagForAnExactUnderflow) {
  EXPECT_THAT(check_exceptions("exact").outcome.output, testing::StartsWith("0 "));
}

TEST(FpCheck, BlamesTheLineThatCalledALibrary) {
  const FpEvent event = check_exceptions("library").first(invalid);
  EXPECT_EQ(event.place.line, marked_line("logarithm"));
  EXPECT_EQ(event.callee, "log");
}

TEST(FpCheck, ShowsAConversion) {
  EXPECT_EQ(check_exceptions("convert").first(invalid).first.expression, "integer(1e+30) = -2147483648");
}

TEST(FpCheck, FollowsThreadsThatBlockSignalsAndChildren) {
  const Checked checked = check_exceptions("family");
  EXPECT_EQ(checked.first(division_by_zero).place.line, marked_line("in thread"));
  EXPECT_EQ(checked.first(invalid).place.line, marked_line("in child"));
}

TEST(FpCheck, ReportsLongDoubleWithoutAPlace) {
  const Checked checked = check_exceptions("long-double");
  EXPECT_THAT(checked.check.unplaced, testing::ElementsAre(division_by_zero));
  EXPECT_EQ(checked.outcome.status, 1);
}

TEST(FpCheck, LeavesAProgramItsOwnTraps) {
  const Checked checked = check_exceptions("own-trap");
  EXPECT_EQ(checked.outcome.status, 42);
  EXPECT_EQ(checked.first(division_by_zero).count, 1);
}

TEST(FpCheck, LeavesNoTrapInAChildThatOutlivesIt) {
  require_counting();
  for (const char* child : {"orphan", "restoring-orphan"}) {
    const Outcome outcome = run(shell(
        "\"$@\" | cat", {RAFTER_COMMAND, "run", "--fp-check", program_path("float_exceptions"), child}));
    EXPECT_THAT(outcome.output, HasSubstr("the orphan has inf")) << child;
  }
}

TEST(FpCheck, ReadsMasksBroadcastsAndFusedOperandsInOrder) {
  require_feature("avx512f");
  const Checked checked = check_floats("--fp-check", "float_lanes", "");
  EXPECT_EQ(checked.first(division_by_zero).first.expression, "7 / -0 = -inf");
  EXPECT_EQ(checked.first(division_by_zero).first.lane, 6);
  EXPECT_EQ(checked.first(overflow).first.expression, "1e+300 * 1e+300 + 2 = inf");
  EXPECT_EQ(checked.first(invalid).first.expression, "-(2 * inf) + inf = NaN");
}

TEST(FpCheck, IsShownAgainFromItsFile) {
  require_counting();
  const Trial trial;
  const Outcome first = run(trial.command({"--fp-check"}, {program_path("float_exceptions"), "errors"}));
  const std::string again = run_checked({RAFTER_COMMAND, "report", trial.json_path}).output;
  EXPECT_THAT(again, HasSubstr("First division by zero: divide (exceptions.c:"));
  EXPECT_THAT(first.output, testing::EndsWith(again));
}

TEST(FpCheck, RefusesTheFlagsOfAProfile) {
  const Outcome outcome = run({RAFTER_COMMAND, "run", "--fp-check", "--exact", "true"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("--exact is for a profile"));
}

TEST(Poison, CatchesOneUnwrittenElementOfEitherType) {
  for (const char* name : {"unwritten_double", "unwritten_float"}) {
    for (const char* allocator : {"malloc", "aligned", "realloc", "regrown"}) {
      const Checked checked = check_floats("--poison", name, allocator);
      EXPECT_EQ(checked.outcome.status, 1);
      EXPECT_EQ(checked.first(unwritten).place.line, line_of("floats/unwritten.c", "// the sum"));
      EXPECT_THAT(checked.first(unwritten).first.operands, testing::UnorderedElementsAre("778", "unwritten"));
    }
  }
}

TEST(Poison, GivesNoAllClearAfterItsTrapWasLifted) {
  const Checked checked = check_floats("--poison", "unwritten_double", "after-nans");
  EXPECT_THAT(checked.check.partly_watched, testing::Contains(unwritten));
  EXPECT_THAT(checked.outcome.output, testing::Not(HasSubstr("No use of a value never written.")));
}

TEST(Poison, SparesWhatWasWrittenOrCleared) {
  for (const auto& [how, sum] : {std::pair{"clean", "1000\n"}, std::pair{"calloc", "999\n"}}) {
    const Checked checked = check_floats("--poison", "unwritten_double", how);
    EXPECT_EQ(checked.outcome.status, 0);
    EXPECT_THAT(checked.outcome.output, testing::StartsWith(sum));
  }
}

TEST(Poison, NamesAStaticProgram) {
  require_counting();
  const Command command{RAFTER_COMMAND, "run", "--poison"};
  const std::string path = program_path("float_exceptions_O0");
  EXPECT_THAT(run(command + Command{path}).errors, HasSubstr("has linked statically"));
  EXPECT_THAT(run(command + Command{"env", path}).output,
              HasSubstr("The heap of float_exceptions_O0 was not poisoned"));
}

}  // namespace
}  // namespace rafter::test
