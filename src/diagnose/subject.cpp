#include "diagnose/subject.hpp"

#include "base/units.hpp"

namespace rafter::diagnose {

Subject::Subject(const Loop& row, const Profile& whole)
    : loop(row),
      profile(whole),
      machine(whole.machine),
      roofs(model::roofs_at(whole.machine, row.concurrency_per_node(), row.nodes())) {}

double Subject::seconds_of_cycles(double cycles) const {
  constexpr double usual_ghz = 3;
  return cycles / (machine.clock_ghz.value_or(usual_ghz) * giga) / loop.concurrency();
}

const InnerLoop* Subject::main_inner_loop() const {
  constexpr double least_share = 0.6;
  const bool dominates = !loop.inner_loops.empty() && loop.inner_loops.front().share >= least_share;
  return dominates ? &loop.inner_loops.front() : nullptr;
}

double Subject::iterations_of(const InnerLoop& inner) const {
  // Only the row's totals are counted. The loop's part of them is taken to be its part of the time.
  if (inner.unseen_calls == 0 && inner.flops > 0 && work().flops() > 0)
    return inner.share * static_cast<double>(work().flops()) / inner.flops;
  return inner.share * static_cast<double>(work().instructions) / std::max(inner.instructions, 1);
}

bool is_installed_code(const Loop& loop) {
  const std::string& path = loop.module;
  for (const char* folder : {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib/", "/lib64/"}) {
    if (path.starts_with(folder)) return true;
  }
  if (path.find("/site-packages/") != std::string::npos || path.find("/dist-packages/") != std::string::npos)
    return true;
  return !loop.place.file && path.find(".so", path.rfind('/') + 1) != std::string::npos;
}

double overlap_of_rows(const Profile& profile) {
  double seconds = 0;
  for (const Loop& loop : profile.loops) seconds += loop.seconds;
  return profile.total.seconds > 0 ? std::max(seconds / profile.total.seconds, 1.0) : 1;
}

}  // namespace rafter::diagnose
