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
RuleFunction call_in_loop;
RuleFunction dependency_chain;
RuleFunction division;
RuleFunction imbalance;
RuleFunction narrow_vectors;
RuleFunction no_fma;
RuleFunction page_faults;
RuleFunction remote_memory;
RuleFunction scalar_code;
RuleFunction serial;

inline constexpr std::array rules{
    Rule{FindingKind::at_roof, at_roof, Asks::placed_rows},
    Rule{FindingKind::call_in_loop, call_in_loop, Asks::own_code},
    Rule{FindingKind::dependency_chain, dependency_chain, Asks::own_code},
    Rule{FindingKind::division, division, Asks::own_code},
    Rule{FindingKind::imbalance, imbalance, Asks::timed_rows},
    Rule{FindingKind::narrow_vectors, narrow_vectors, Asks::own_code},
    Rule{FindingKind::no_fma, no_fma, Asks::own_code},
    Rule{FindingKind::page_faults, page_faults, Asks::timed_rows},
    Rule{FindingKind::remote_memory, remote_memory, Asks::placed_rows},
    Rule{FindingKind::scalar_code, scalar_code, Asks::own_code},
    Rule{FindingKind::serial, serial, Asks::own_code},
};

}  // namespace rafter::diagnose
