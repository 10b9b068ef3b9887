#include <cstdio>

#include "frame/benchmark.hpp"
#include "support/profiling.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::bench {
namespace {

// A CI job of its own: the roofs that it refreshes are not the user's.
class GateJob {
 public:
  GateJob() { profile("gated", {"--json", baseline_}); }

  void refresh_roofs() const { support::run_checked(rafter({"machine", "--refresh"})); }

  // Whether the gate ends with that status for a build of gated.c.
  bool gives(int status, const std::string& build, const std::string& rules) const {
    profile(build, {"--baseline", baseline_, "--json", latest_});
    const support::Outcome outcome =
        support::run(rafter({"compare", baseline_, latest_, "--fail-on", rules}));
    if (outcome.status != status) std::fputs(outcome.output.c_str(), stderr);
    return outcome.status == status;
  }

 private:
  support::Command rafter(const support::Command& words) const {
    return support::operator+({"env", "RAFTER_CACHE_DIR=" + folder_ / "cache", RAFTER_COMMAND}, words);
  }

  void profile(const std::string& build, const support::Command& options) const {
    using support::operator+;
    if (const auto reason = support::why_unavailable(build)) throw Skipped(*reason);
    constexpr uint64_t steps = 20;
    support::run_checked(rafter(support::Command{"run", "--exact"} + options + support::Command{"--"} +
                                support::program_command(build, steps)));
  }

  support::ScratchFolder folder_;
  std::string baseline_ = folder_ / "baseline.json";
  std::string latest_ = folder_ / "latest.json";
};

void try_gate(const Record& record) {
  const GateJob job;
  const auto add = [&](const std::string& name, const char* unit, int right, int runs) {
    record({.case_name = name,
            .peer = "all runs",
            .unit = unit,
            .measured = compare(right, runs),
            .goal = Goal::at_least(1)});
  };
  constexpr int unchanged_runs = 10, planted_runs = 2;
  int passed = 0;
  for (int round = 0; round < unchanged_runs; ++round) {
    job.refresh_roofs();
    passed += job.gives(0, round % 2 == 0 ? "gated" : "gated_moved", "flops=5%,dram=10%,vector-width");
  }
  add("unchanged, roofs refreshed", "passed", passed, unchanged_runs);

  struct Planted {
    const char* name;
    const char* build;
    const char* rule;
  };
  for (const auto& [name, build, rule] :
       {Planted{"10% more FLOPs in a loop", "gated_flops", "flops=5%"},
        Planted{"20% more DRAM traffic", "gated_dram", "dram=10%"},
        Planted{"half the vector width", "gated_scalar", "vector-width=25%"}}) {
    int caught = 0;
    for (int round = 0; round < planted_runs; ++round) caught += job.gives(1, build, rule);
    add(name, "caught", caught, planted_runs);
  }
}

const Registration gate_benchmark("gate", "false alarms and planted regressions at --fail-on", try_gate);

}  // namespace
}  // namespace rafter::bench
