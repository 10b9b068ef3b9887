// The forms that the result of a real run takes.
#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

using testing::Not;

// Each character is one column wide, and has one byte that is not a UTF-8 continuation.
auto columns_of(const std::string& line) {
  return std::ranges::count_if(line, [](char byte) { return (byte & 0xc0) != 0x80; });
}

TEST(Output, FitsOneHundredColumnsAndIsPlainOffATerminal) {
  const auto [outcome, profile, results] = Trial().run({"--exact"}, program("time_steps", 400'000));
  EXPECT_THAT(outcome.output, HasSubstr(hottest(profile).place.function));
  for (const std::string& line : lines_of(outcome.output)) EXPECT_LE(columns_of(line), 100) << line;
  EXPECT_THAT(outcome.output + outcome.errors, Not(HasSubstr("\x1b")));
}

TEST(Output, OfASavedResultIsThatOfTheRun) {
  const Trial trial;
  const Outcome outcome = trial.run({"--exact"}, program("chain", chain_length)).outcome;
  const std::string report = run_checked({trial.rafter, "report", trial.json_path}).output;
  EXPECT_THAT(report, HasSubstr("kernel"));
  EXPECT_THAT(outcome.output, testing::EndsWith(report));
}

TEST(Output, OfTheProgramMakesWayForJson) {
  const Trial trial{.json_path = "-"};
  const Outcome outcome = run_checked(trial.command({"--exact"}, program("chain", chain_length)));
  replace_file(trial.folder / "output", outcome.output);
  EXPECT_EQ(hottest(read_profile(trial.folder / "output")).place.function, "kernel");
  EXPECT_THAT(lines_of(outcome.errors), testing::Contains(testing::StartsWith("result ")).Times(1));
}

TEST(Output, PictureNamesTheLoop) {
  const Trial trial;
  trial.count(program("triad_gcc_O3", 400'000), {"--svg", trial.folder / "roofline.svg"});
  const std::string svg = try_read_file(trial.folder / "roofline.svg").value();
  EXPECT_THAT(svg, HasSubstr("</svg>"));
  EXPECT_THAT(svg, HasSubstr("triad"));
}

TEST(Output, ReplacesAFileWithoutWritingIntoIt) {
  const Trial trial;
  replace_file(trial.json_path, "old");
  std::filesystem::create_hard_link(trial.json_path, trial.folder / "link");
  trial.time(program("chain", chain_length));
  EXPECT_EQ(try_read_file(trial.folder / "link"), "old");

  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(trial.folder.path())) {
    names.push_back(entry.path().filename());
  }
  EXPECT_THAT(names, testing::UnorderedElementsAre("link", "profile.json", "results"));
}

}  // namespace
}  // namespace rafter::test
