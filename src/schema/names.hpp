#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <type_traits>

#include "schema/machine.hpp"
#include "schema/profile.hpp"

namespace rafter {

// What users read and write for each enumerator, in the order of its declaration. Scripts rely on these.
constexpr auto names_of(Precision) { return std::array{"fp16", "fp32", "fp64", "fp80"}; }
constexpr auto names_of(Level) { return std::array{"L1", "L2", "L3", "DRAM"}; }

constexpr auto names_of(ComputeKind) { return std::array{"chain", "scalar", "add", "fma", "fma-add"}; }
constexpr auto names_of(Pattern) {
  return std::array{"load",   "store",    "update",           "copy",       "scale",
                    "add",    "triad",    "store-nt",         "copy-nt",    "scale-nt",
                    "add-nt", "triad-nt", "load-no-prefetch", "load-remote"};
}

constexpr auto names_of(Standing) { return std::array{"far-below", "below", "at-roof", "above-roof"}; }
constexpr auto names_of(RowKind) { return std::array{"loop", "function", "interpreter", "generated"}; }
constexpr auto names_of(OtherKind) {
  return std::array{"kernel", "openmp-wait", "uncounted", "minor", "mpi", "spin-wait", "counting"};
}
constexpr auto names_of(FindingKind) {
  return std::array{"at-roof",        "strided-access", "layer-condition",  "cache-blocking",
                    "set-conflict",   "write-allocate", "fusion",           "latency-bound",
                    "misaligned",     "remote-memory",  "page-faults",      "scalar-code",
                    "narrow-vectors", "no-fma",         "dependency-chain", "division",
                    "call-in-loop",   "false-sharing",  "imbalance",        "serial"};
}
constexpr auto names_of(LimitKind) { return std::array{"region", "function"}; }
constexpr auto names_of(RankFate) { return std::array{"died", "stopped", "vanished"}; }
constexpr auto names_of(RunMode) { return std::array{"once", "exact", "time-only"}; }
constexpr auto names_of(SamplerKind) { return std::array{"perf", "ptrace"}; }

template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) { names_of(value); };

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<size_t>(value));
}

constexpr std::string_view bound_name(const Placement& placement) {
  return placement.memory_bound ? name_of(*placement.memory_bound) : "compute";
}

template <NamedEnum Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace rafter
