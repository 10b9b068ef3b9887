// The speed-up that a finding predicts for the whole run, beside what following it achieves.
// RAFTER_EXAMPLES=no-fma,held_out,dgemm limits it to the examples whose folders begin so.
// RAFTER_MESSAGES=1 prints the findings too.
#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "frame/benchmark.hpp"
#include "schema/names.hpp"
#include "support/examples.hpp"
#include "support/profiling.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr double most_prediction_error = 0.3;

bool is_chosen_example(const std::string& name) {
  const char* choice = std::getenv("RAFTER_EXAMPLES");
  if (choice == nullptr) return true;
  std::istringstream words(choice);
  for (std::string word; std::getline(words, word, ',');) {
    if (name.starts_with(word)) return true;
  }
  return false;
}

// The largest gain first.
std::vector<Finding> findings_in(const Workload& workload, double& seconds) {
  const Profile profile = profile_of(workload, {});
  seconds = profile.total.seconds;
  // The plain runs are without what Rafter's counters add.
  for (const OtherRow& row : profile.other)
    seconds -= row.kind == OtherKind::counting ? row.thread_seconds / workload.threads : 0;
  std::vector<Finding> findings;
  for (const Loop& loop : profile.loops)
    findings.insert(findings.end(), loop.findings.begin(), loop.findings.end());
  std::ranges::sort(findings, std::greater{}, &Finding::saved_seconds);
  if (std::getenv("RAFTER_MESSAGES") == nullptr) return findings;
  for (const Finding& finding : findings)
    fmt::print(stderr, "    {}, {}: {}\n", workload.name, name_of(finding.kind), finding.message);
  return findings;
}

// A program's advice is known to be false where it names what was just mended. Other advice may well be true.
void check_mended(const support::Example& example, const Workload& mended, int& false_findings) {
  double seconds = 0;
  for (const Finding& finding : findings_in(mended, seconds)) {
    if (finding.kind == FindingKind::at_roof) continue;
    const bool is_false = finding.kind == example.kind;
    false_findings += is_false;
    fmt::print(stderr, "  {} gets {} ({:.1f}x): {}\n", mended.name, name_of(finding.kind), finding.speedup,
               is_false ? "FALSE" : "another kind, not checked");
  }
}

// Whether the finding came first and its prediction held.
bool try_example(const support::Example& example, const Record& record, int& false_findings) {
  const Workload slow{example.folder, example.slow(), example.environment(), example.threads};
  const Workload mended{example.folder + " mended", example.mended(), example.environment(), example.threads};
  std::string slow_output, mended_output;
  const auto timed = [](const Workload& workload, std::string& output) {
    const support::Outcome outcome = run_plainly(workload);
    output = outcome.output;
    return outcome.seconds;
  };
  constexpr int rounds = 3;
  const Comparison achieved = interleave(
      rounds, [&] { return timed(slow, slow_output); }, [&] { return timed(mended, mended_output); });
  if (slow_output != mended_output) throw std::runtime_error(example.folder + ": the results differ");

  double seconds = 0;
  const std::vector<Finding> findings = findings_in(slow, seconds);
  const auto found = std::ranges::find(findings, example.kind, &Finding::kind);
  std::string name = example.folder;
  if (found == findings.end()) {
    name += " (NOT FOUND)";
  } else if (found != findings.begin()) {
    name += fmt::format(" (AFTER {})", name_of(findings.front().kind));
  }
  const double predicted = found == findings.end() ? 1 : seconds / (seconds - found->saved_seconds);
  Figure figure{name,
                example.threads,
                "the mended program",
                "speed-up",
                compare(predicted, achieved.quotient),
                example.kind == FindingKind::at_roof ? Goal::none() : Goal::within(most_prediction_error)};
  figure.measured.spread = achieved.spread;
  record(figure);
  check_mended(example, mended, false_findings);
  return found != findings.end() && found == findings.begin() && figure.meets_goal();
}

void try_examples(bool held_out, const Record& record) {
  int tried = 0, predictions = 0, good = 0, false_findings = 0;
  for (const support::Example& example : support::examples()) {
    if (example.is_held_out() != held_out || !is_chosen_example(example.folder)) continue;
    if (const auto reason = example.why_unavailable()) {
      fmt::print(stderr, "  {} is skipped: {}\n", example.folder, *reason);
      continue;
    }
    ++tried;
    const bool held = try_example(example, record, false_findings);
    if (example.kind == FindingKind::at_roof) continue;  // it predicts nothing
    ++predictions;
    good += held;
  }
  const std::string group = held_out ? "held-out programs" : "examples";
  if (predictions > 0) {
    record({group + " found first and within 30%", 1, "all of them", "programs", compare(good, predictions),
            Goal::at_least(0.8)});
  }
  if (tried > 0) {
    record({"mended " + group + " with no false finding", 1, "all of them", "programs",
            compare(std::max(tried - false_findings, 0), tried), Goal::within(0)});
  }
}

// OpenBLAS is tuned by hand, so any advice on it is taken to be false.
void try_dgemm(const Record& record) {
  if (const auto reason = support::why_unavailable("dgemm")) throw Skipped(*reason);
  double seconds = 0;
  const std::vector<Finding> findings = findings_in(dgemm(), seconds);
  const bool is_clean = std::ranges::all_of(
      findings, [](const Finding& finding) { return finding.kind == FindingKind::at_roof; });
  record({"OpenBLAS dgemm with no advice", 1, "all of them", "programs", compare(is_clean ? 1 : 0, 1),
          Goal::within(0)});
}

void try_advice(const Record& record) {
  try_examples(false, record);
  try_examples(true, record);
  if (is_chosen_example("dgemm")) try_dgemm(record);
}

const Registration advice_benchmark("advice", "predicted against achieved speed-up, for each kind of finding",
                                    try_advice);

}  // namespace
}  // namespace rafter::bench
