#include <gmock/gmock.h>

#include <algorithm>

#include "base/files.hpp"
#include "model/placement.hpp"
#include "report/verdict.hpp"
#include "samples/sample_profile.hpp"
#include "schema/machine_json.hpp"
#include "schema/profile_json.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter {
namespace {

using namespace support;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Outcome call(const Command& words) { return run(Command{RAFTER_COMMAND} + words); }

void expect_refusal(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 2) << cause;
  EXPECT_EQ(outcome.output, "");
  EXPECT_THAT(outcome.errors, HasSubstr(cause));
  EXPECT_THAT(outcome.errors, HasSubstr("; ")) << "a remedy follows the cause";
  EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
}

TEST(CommandLine, AWrongCallGetsOneLineWhateverItHolds) {
  expect_refusal(call({}), "no command was given");
  expect_refusal(call({"re\nport"}), "'re\\nport' is not a command");
  expect_refusal(call({"report"}), "FILE is missing");
  expect_refusal(call({"report", "a.json", "b.json"}), "unexpected argument 'b.json'");
  expect_refusal(call({"report", "a\x1b.json"}), "cannot read 'a\\x1b.json'");
}

TEST(CommandLine, HelpListsTheCommandsAndTheirOptions) {
  EXPECT_THAT(call({"--help"}).output, HasSubstr("\n  report "));
  EXPECT_THAT(call({"help", "report"}).output, HasSubstr("--svg FILE"));
  EXPECT_THAT(call({"--version"}).output, StartsWith("rafter "));
}

class Report : public ::testing::Test {
 protected:
  Report() {
    Profile profile = samples::sample_profile();
    model::place_loops(profile);
    saved_ = json::to_text(to_json(profile, report::verdict(profile)));
    replace_file(path_, saved_);
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "profile.json";
  std::string saved_;
};

TEST_F(Report, ShowsAProfileAndSavesItsOtherForms) {
  const Outcome outcome =
      call({"report", path_, "--json", folder_ / "copy.json", "--svg", folder_ / "roofline.svg"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
  EXPECT_THAT(outcome.output, StartsWith("Profile of ./solver --size 4000\n"));
  EXPECT_EQ(try_read_file(folder_ / "copy.json"), saved_);
  EXPECT_THAT(try_read_file(folder_ / "roofline.svg").value(), HasSubstr(">1 triad<"));
}

TEST_F(Report, ADashIsStandardInputOrOutputAndLeavesOutTheTable) {
  EXPECT_EQ(run({"sh", "-c", R"("$0" report - --json - < "$1")", RAFTER_COMMAND, path_}).output, saved_);
  EXPECT_THAT(call({"report", path_, "--svg", "-"}).output, StartsWith("<?xml"));
  EXPECT_THAT(call({"report", path_, "--html", "-"}).output, StartsWith("<!doctype html>"));
}

TEST_F(Report, ShowsAMachine) {
  replace_file(path_, json::to_text(to_json(samples::sample_machine())));
  EXPECT_THAT(call({"report", path_}).output, HasSubstr("Sample CPU"));
  EXPECT_THAT(call({"report", path_, "--svg", "-"}).output, HasSubstr("Roofline of Sample CPU"));
}

TEST_F(Report, ReadsWhatPowerShellSaves) {
  std::string utf16 = "\xff\xfe";
  for (const char character : saved_) {
    if (character == '\n') utf16 += {'\r', '\0'};
    utf16 += {character, '\0'};
  }
  replace_file(path_, utf16);
  EXPECT_EQ(call({"report", path_, "--json", "-"}).output, saved_);
}

TEST_F(Report, ChecksItsOutputsBeforeItWritesAny) {
  const std::string copy = folder_ / "copy.json";
  expect_refusal(call({"report", path_, "--json", copy, "--svg", folder_ / "no/roofline.svg"}),
                 "cannot write");
  expect_refusal(call({"report", path_, "--json", copy, "--svg", folder_ / "./copy.json"}), "both name");
  expect_refusal(call({"report", path_, "--json", "-", "--svg", "-"}), "both name");
  expect_refusal(call({"report", path_, "--json", copy, "--html", folder_ / "no/report.html"}),
                 "cannot write");
  expect_refusal(call({"report", path_, "--svg", copy, "--html", copy}), "--svg and --html both name");
  EXPECT_EQ(try_read_file(copy), std::nullopt);
}

TEST_F(Report, NeverDrawsOverTheResultThatItReads) {
  expect_refusal(call({"report", path_, "--svg", path_}), "--svg would replace");
  expect_refusal(call({"report", path_, "--html", path_}), "--html would replace");
  EXPECT_EQ(try_read_file(path_), saved_);
}

TEST_F(Report, AFullDiskIsAnErrorButTheTableIsStillShown) {
  const Outcome outcome = call({"report", path_, "--json", "/dev/full"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("free some space"));
  EXPECT_THAT(outcome.output, HasSubstr("triad"));
}

}  // namespace
}  // namespace rafter
