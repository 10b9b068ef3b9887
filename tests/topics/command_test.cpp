#include <fstream>

#include "support/scratch_folder.hpp"
#include "topics/calls.hpp"

namespace rafter {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(ModelCommand, EachTopicsExampleRunsInEveryForm) {
  const std::string overview = call_model("--help").output, lead = "Example: rafter model ";
  int topics = 0;
  for (const std::string& line : support::lines_of(overview)) {
    if (!line.starts_with("  ")) continue;
    ++topics;
    const std::string help = call_model(line.substr(2, 11) + "--help").output;
    const size_t start = help.find(lead) + lead.size();
    const std::string example = help.substr(start, help.find('\n', start) - start);
    EXPECT_THAT(call_model(example).output, HasSubstr(" = ")) << example;
    EXPECT_FALSE(modelled(example).at("working").empty()) << example;
    EXPECT_EQ(call_model(example + " --json - | \"$0\" report - --svg -").output,
              call_model(example + " --svg -").output)
        << example;
    EXPECT_THAT(call_model(example + " --html -").output, HasSubstr("Working")) << example;
    EXPECT_THAT(call_model(example + " --svg -").output,
                ::testing::AllOf(HasSubstr("<svg"), Not(HasSubstr("nan\""))))
        << example;
  }
  EXPECT_EQ(topics, 12);
}

TEST(ModelCommand, BadInputGetsOneLineThatNamesTheFlag) {
  for (const auto& [words, cause] : std::map<std::string, std::string>{
           {"stencil --nx 10 --caches -1KiB", "--caches cannot be '-1KiB'; it takes a size above zero"},
           {"scaling --serial 1.5 --processors 2", "--serial cannot be '1.5'; it takes a share"},
           {"scaling --serial nan --processors 2", "--serial cannot be 'nan'"},
           {"scaling --serial 0.1 --processors 2.5", "--processors cannot be '2.5'"},
           {"scaling --serial 0.1", "--processors is missing"},
           {"roofline --peak 1 --bandwidth 3Gb/s", "--bandwidth cannot be '3Gb/s'"},
           {"roofline --peak 1,5 --bandwidth 3", "--peak '1,5' is ambiguous"},
           {"roofline --peak 1 --bandwidth 3 --intensity 0/0", "--intensity cannot be"},
           {"roofline --machine cray-0", "--machine: "},
           {"float --sum 1,5", "--sum '1,5' is ambiguous"},
           {"float --encode 1,500.5", "is ambiguous"},
           {"scaling --serial 0.1 --serial 0.2 --processors 2", "--serial is given more than once"},
           {"float --sum 1,000,000", "is ambiguous"},
           {"float --format fp16 --sum 1e9", "--sum cannot hold"},
           {"float --decode 101", "it takes 32 bits"},
           {"network --topology hypercube --nodes 12",
            "--nodes cannot be 12 for this hypercube; it takes a power of two"},
           {"network --topology omega --nodes 4 --permutation 0,1,1,2", "--permutation is not"},
           {"cache --hit 1 --miss-rate '0.1 0.2' --memory 9", "--miss-rate"},
           {"cache --miss-rate 0.1 --machine opteron-x2", "give --hit"},
           {"paging --rows 1e5 --cols 1e5 --frames 9 --order blocked", "too large"},
           {"spmv --rows 2 --nnz 5 --bandwidth 1", "--nnz is more"},
           {"magic", "'magic' is not a topic"}}) {
    const support::Outcome outcome = call_model(words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_EQ(outcome.output, "") << words;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
  }
}

TEST(ModelCommand, TheLowestCeilingAboveAPointComesFirst) {
  const std::string call =
      "roofline --peak 64 --bandwidth 16 --intensity 2 --measured-gflops 5 --ceiling scalar=4 "
      "--ceiling 'no <FMA>=24' --ceiling remote=8GB/s --ceiling high=40";
  expect_figures(
      call, {{"ceilings_above", R"([{"gflops":16.0,"name":"remote"},{"gflops":24.0,"name":"no <FMA>"}])"}});
  EXPECT_THAT(call_model(call + " --svg -").output,
              ::testing::AllOf(HasSubstr("no &lt;FMA"), Not(HasSubstr("<FMA"))));
}

TEST(ModelCommand, ADecimalIsRoundedOnce) {
  expect_figures("float --encode '1.00000005960464477539062500001 1.000000059604644775390625 1/3'",
                 {{"codes/0/bits", "0 01111111 00000000000000000000001"},
                  {"codes/1/bits", "0 01111111 00000000000000000000000"},
                  {"codes/2/bits", "0 01111101 01010101010101010101011"}});
}

TEST(ModelCommand, ListsAndLikelySlipsOfUnit) {
  expect_figures("stencil --nx 2000 --caches '32KiB 1MiB'",
                 {{"caches/0/holds", "false"}, {"caches/1/holds", "true"}});
  expect_figures("network --topology omega --nodes 2 --permutation 1,0", {{"conflicts", "[]"}});
  EXPECT_THAT(call_model("peak --transfers 3.2").output, HasSubstr("Did you mean 3.2GT/s?"));
}

TEST(ModelCommand, EachRoundingModeHasItsSteps) {
  // In fp16, the neighbours of 2049 are 2048 and 2050.
  const std::string call = "float --format fp16 --sum '2048 1'";
  expect_figures(call, {{"sums/0/steps", R"([{"exact":false,"left":2048.0,"result":2048.0,"right":1.0}])"},
                        {"sums/12/rounding", "up"},
                        {"sums/12/steps/0/result", "2050"}});
  EXPECT_THAT(call_model(call).output,
              ::testing::AllOf(HasSubstr("in-order, rounding nearest-even, toward-zero or down"),
                               HasSubstr("in-order, rounding nearest-away or up"),
                               HasSubstr("2048 + 1 rounds to 2050")));
  EXPECT_THAT(call_model(call + " --rounding down").output,
              ::testing::AllOf(HasSubstr("rounds to 2048"), Not(HasSubstr("rounds to 2050"))));
}

TEST(ModelCommand, CacheTimesComeFromAMachinesLatencies) {
  const support::ScratchFolder folder;
  nlohmann::json machine = nlohmann::json::parse(
      support::run_checked({RAFTER_COMMAND, "report", "xeon-e5345", "--json", "-"}).output);
  machine["clock_ghz"] = 2;
  machine["levels"] = nlohmann::json::parse(
      R"([{"level": "L1", "latency_ns": 2}, {"level": "L2", "latency_ns": 7}, {"level": "DRAM", "latency_ns": 100}])");
  std::ofstream(folder / "m.json") << machine;
  const std::string call = "cache --machine " + (folder / "m.json") + " --miss-rate ";
  // Of 100 accesses, 90 take 4 cycles, 5 take 14 and 5 take 200.
  expect_figures(call + "'0.1 0.5'", {{"access_cycles", "14.300000"}});
  expect_figures(call + "0.1", {{"access_cycles", "23.600000"}});
  expect_figures(call + "'0.1 0.5' --memory 50", {{"access_cycles", "7.500000"}});
  EXPECT_THAT(call_model(call + "'0.1 0.5 0.5'").errors, HasSubstr("--miss-rate has 3 levels"));
}

TEST(ModelCommand, ASumThatOverflowsSaysSo) {
  EXPECT_THAT(call_model("float --format fp16 --sum '6e4 6e4 -6e4'").output, HasSubstr("Some sums overflow"));
}

}  // namespace
}  // namespace rafter
