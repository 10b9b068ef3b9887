#include <gmock/gmock.h>

#include <filesystem>

#include "base/files.hpp"
#include "compare/described_runs.hpp"
#include "report/markdown/markup.hpp"
#include "schema/profile_json.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter {
namespace {

using support::Command;
using support::operator+;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Comparing : public testing::Test {
 protected:
  Comparing() {
    Loop slow = samples::triad_loop();
    slow.seconds = slow.thread_seconds = 4;
    slow.findings = {{FindingKind::strided_access, "It strides.", 4, 3}};
    Loop mended = samples::with_work_times(samples::triad_loop(), 1.1);
    mended.place.line = 12;
    save(old_, {slow});
    save(new_, {mended, samples::product_loop()});
  }

  static void save(const std::string& path, std::vector<Loop> loops) {
    replace_file(path, json::to_text(to_json(samples::exact_run(std::move(loops)), "")));
  }
  static support::Outcome call(const Command& words) { return support::run(Command{RAFTER_COMMAND} + words); }
  support::Outcome compare(const Command& options) const {
    return call(Command{"compare", old_, new_} + options);
  }
  static void expect_refusal(const support::Outcome& outcome, const std::string& cause) {
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }

  support::ScratchFolder folder_;
  const std::string old_ = folder_ / "old.json", new_ = folder_ / "new.json";
};

TEST_F(Comparing, ShowsWhatChanged) {
  const support::Outcome outcome = compare({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("4.00x"), HasSubstr("+10%"), HasSubstr("was at solver.c:10"),
                    HasSubstr("no longer found: strided-access"), HasSubstr("2.00x as fast")));
  EXPECT_THAT(compare({"--svg", "-"}).output, HasSubstr("1 before: 0.375 GFLOP/s"));

  const json::Field document = json::Field::parse(compare({"--json", "-"}).output, "output");
  document.expect_format("rafter.comparison", 1);
  const std::vector loops = document["loops"].items();
  EXPECT_NEAR(loops.at(0)["change"]["flops"].as<double>(), 0.1, 1e-6);
  EXPECT_EQ(loops.at(1)["status"].as<std::string>(), "new");
}

TEST_F(Comparing, EndsWithTheGatesStatusAndStillWritesItsFiles) {
  EXPECT_EQ(compare({"--fail-on", "dram=10%,vector-width"}).status, 0);
  const std::string markdown = folder_ / "comment.md";
  EXPECT_EQ(compare({"--fail-on", "flops=5%", "--fail-on", "dram=10%", "--markdown", markdown}).status, 1);
  EXPECT_THAT(try_read_file(markdown).value(), HasSubstr("The gate failed on flops=5%."));
}

TEST_F(Comparing, SavedResultsAreShownAsMarkdown) {
  const std::string saved = folder_ / "comparison.json";
  const std::string comment = compare({"--json", saved, "--markdown"}).output;
  EXPECT_THAT(comment, HasSubstr("| `triad`"));
  EXPECT_EQ(call({"report", saved, "--markdown"}).output, comment);
  EXPECT_THAT(call({"report", old_, "--markdown"}).output,
              AllOf(testing::StartsWith("```"), HasSubstr("triad")));
}

TEST_F(Comparing, ShowsUnrelatedProgramsAndDoesNotGateThem) {
  Loop other = samples::product_loop();
  other.place.file = "/src/nbody.c";
  save(new_, {other});
  EXPECT_EQ(compare({}).status, 0);
  const support::Outcome outcome = compare({"--fail-on", "flops=5%"});
  expect_refusal(outcome, "unrelated programs");
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("triad"), HasSubstr("product")));
}

TEST_F(Comparing, KeepsNamesTextInEveryForm) {
  Loop odd = samples::triad_loop();
  odd.place = {"<b>|`x`\x1b", "/src/@team#1.c", 3};
  save(new_, {odd});
  EXPECT_THAT(compare({"--markdown"}).output, HasSubstr("| `` <b>\\|`x`\\x1b `` | `@team#1.c:3` |"));
  for (const Command& form : {Command{"--svg", "-"}, Command{"--html", "-"}})
    EXPECT_THAT(compare(form).output,
                AllOf(HasSubstr("|`x`"), Not(HasSubstr("<b>|")), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(markdown::prose("In [2] a_b*, see [x](y): @all www.a.b :tada: 5%."),
            "In [2] `a_b*`, see `[x](y)`: `@all` `www.a.b` `:tada`: 5%.");
}

TEST_F(Comparing, RefusesWrongCallsAndLosesNothing) {
  const auto saved = try_read_file(old_);
  expect_refusal(compare({"--json", old_}), "would replace");
  expect_refusal(compare({"--markdown", old_}), "would replace");
  expect_refusal(call({"report", "--markdown", old_}), "put --markdown last");
  expect_refusal(call({"report", old_, "--machine", "cell-qs20", "--json", old_}), "would replace");
  EXPECT_EQ(try_read_file(old_), saved);
  expect_refusal(call({"compare", old_, "cell-qs20"}), "is a machine");
  expect_refusal(call({"compare", "opteron-x2", "cell-qs20", "--fail-on", "flops=5%"}),
                 "--fail-on judges profiles, and 'opteron-x2' is a machine");
  expect_refusal(call({"report", old_, "--machine", "xeon"}), "did you mean 'xeon-e5345'");
  expect_refusal(call({"report", old_, "--machine", "pdp11"}), "the named machines are cell-qs20");
}

TEST_F(Comparing, ACopiedBinaryKnowsTheNamedMachines) {
  const std::string copy = folder_ / "rafter";
  std::filesystem::copy_file(RAFTER_COMMAND, copy);
  EXPECT_THAT(
      support::run_checked({copy, "compare", "xeon-e5345", "ultrasparc-t2-5140", "--markdown"}).output,
      HasSubstr("T2 5140 wins below 2.35 FLOP/B"));
}

TEST_F(Comparing, AProjectionIsMarkedAsModelledEvenAfterSaving) {
  const std::string projected = folder_ / "projected.json";
  EXPECT_THAT(call({"report", old_, "--machine", "opteron-x2", "--json", projected}).output,
              AllOf(HasSubstr("As modelled for AMD Opteron X2"), Not(HasSubstr("It strides"))));
  const json::Field basis = json::Field::read(projected)["basis"];
  EXPECT_EQ(basis["seconds"].as<std::string>(), "modelled");
  EXPECT_EQ(basis["flops"].as<std::string>(), "counted");
  for (const char* form : {"--svg", "--html"})
    EXPECT_THAT(call({"report", projected, form, "-"}).output,
                HasSubstr("projected from 4.00 s on Sample CPU"));
}

}  // namespace
}  // namespace rafter
