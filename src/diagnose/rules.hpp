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
// In memory/: those that rest on address traces.
RuleFunction cache_blocking;
RuleFunction false_sharing;
RuleFunction fusion;
RuleFunction latency_bound;
RuleFunction layer_condition;
RuleFunction misaligned;
RuleFunction set_conflict;
RuleFunction strided_access;
RuleFunction write_allocate;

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
    Rule{FindingKind::cache_blocking, cache_blocking, Asks::own_code},
    Rule{FindingKind::false_sharing, false_sharing, Asks::own_code},
    Rule{FindingKind::fusion, fusion, Asks::own_code},
    Rule{FindingKind::latency_bound, latency_bound, Asks::own_code},
    Rule{FindingKind::layer_condition, layer_condition, Asks::own_code},
    Rule{FindingKind::misaligned, misaligned, Asks::own_code},
    Rule{FindingKind::set_conflict, set_conflict, Asks::own_code},
    Rule{FindingKind::strided_access, strided_access, Asks::own_code},
    Rule{FindingKind::write_allocate, write_allocate, Asks::own_code},
};

}  // namespace rafter::diagnose
