#pragma once

#include <array>
#include <optional>

#include "diagnose/subject.hpp"

namespace rafter::diagnose {

// Each is a pure function in a file of its name. It gives advice only where the evidence shows that its cause
// is what limits the row. Gains that are too small to matter are dropped for it.
using RuleFunction = std::optional<Advice>(const Subject& row);

// Which rows a rule is asked about. None is asked about an interpreter's.
enum class Asks {
  timed_rows,   // they may have no counts
  placed_rows,  // they have `work`, a rate and a `placement`
  own_code,     // placed rows whose source the user can change
};

struct Rule {
  FindingKind kind;
  RuleFunction* advise;
  Asks asks;
};

RuleFunction at_roof;

inline constexpr std::array rules{
    Rule{FindingKind::at_roof, at_roof, Asks::placed_rows},
};

}  // namespace rafter::diagnose
