#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "compare/refusal.hpp"
#include "compare/rules.hpp"

namespace rafter::compare {

// From the best to the worst.
enum class Outcome {
  passed,
  waived,     // it is over its limit or unknown, for a reason that should not stop a merge
  undecided,  // the profiles cannot tell
  failed,
};

constexpr auto names_of(Outcome) { return std::array{"passed", "waived", "undecided", "failed"}; }

// One rule, applied to one row.
struct Check {
  Rule rule;
  std::optional<size_t> loop;  // an index into Comparison::loops; empty for the total
  std::optional<double> before;
  std::optional<double> after;
  Outcome outcome = Outcome::passed;
  std::optional<std::string> reason;  // a clause, for one that is waived or undecided
};

enum class GateResult { passed, undecided, failed, refused };

constexpr auto names_of(GateResult) { return std::array{"passed", "undecided", "failed", "refused"}; }

struct Gate {
  std::vector<Rule> rules;
  GateResult result = GateResult::passed;
  std::vector<Check> checks;       // the worst first; none if it refused
  std::optional<Refusal> refusal;  // if it refused or is undecided
};

// Holds the total and each matched loop to each rule.
Gate apply_gate(const Comparison& comparison, std::span<const Rule> rules);

}  // namespace rafter::compare
