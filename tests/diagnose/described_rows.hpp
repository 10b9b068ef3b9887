#pragma once

#include <gmock/gmock.h>

#include "diagnose/diagnose.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::diagnose {

using namespace samples;
using testing::AllOf;
using testing::HasSubstr;

// A row of one second that is all one machine loop, at so many cycles an iteration on the sample machine.
inline Loop row_of(InnerLoop inner, double cycles, int vector_bits = 64,
                   uint64_t footprint_bytes = 16 << 10) {
  const double iterations_per_ns = 3 / cycles, bytes = vector_bits / 8.0;
  const int lanes = vector_bits / 64;
  const double fmas = static_cast<double>(inner.flops) / lanes - inner.arithmetic;
  Loop loop = sample_loop("f", {.gflops = inner.flops * iterations_per_ns,
                                .flop_class = {Precision::fp64, vector_bits},
                                .fma_share = inner.flops > 0 ? 2 * fmas * lanes / inner.flops : 0,
                                .load_gbytes_per_s = inner.loads * bytes * iterations_per_ns,
                                .store_gbytes_per_s = inner.stores * bytes * iterations_per_ns,
                                .instructions_per_ns = inner.instructions * iterations_per_ns,
                                .footprint_bytes = footprint_bytes});
  inner.share = 1;
  inner.line = 13;
  loop.inner_loops = {inner};
  return loop;
}

// Of the first row. One that is not there has a speed-up of 0.
inline Finding finding_in(Profile profile, FindingKind kind) {
  place_and_diagnose(profile);
  const auto& findings = profile.loops.front().findings;
  const auto found = std::ranges::find(findings, kind, &Finding::kind);
  return found == findings.end() ? Finding{.speedup = 0} : *found;
}

inline Finding finding_in(const Loop& loop, FindingKind kind) { return finding_in(profile_of({loop}), kind); }

template <class Described>
bool gets(const Described& described, FindingKind kind) {
  return finding_in(described, kind).speedup > 0;
}

// A copy with one change.
template <class Record, class Change>
Record but(Record record, Change change) {
  change(record);
  return record;
}

}  // namespace rafter::diagnose
