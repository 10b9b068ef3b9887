// A row at its roof is told so, lest its user tune it in vain.
#include <fmt/core.h>

#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::diagnose {

std::optional<Advice> at_roof(const Subject& row) {
  const Placement& placement = *row.loop.placement;
  if (placement.standing != Standing::at_roof || !placement.certain) return std::nullopt;
  const auto level = placement.memory_bound;
  const auto traffic = level ? bytes_at(row.loop, *level) : std::nullopt;
  const std::string done =
      level ? "moves " + format_count(static_cast<double>(traffic.value_or(row.work().core_bytes())), "B")
            : "does " + format_count(static_cast<double>(row.work().flops()), "FLOP");
  const bool has_idle_threads = row.loop.concurrency_per_node() + 0.5 < row.machine.threads;
  return Advice{.evidence = fmt::format("{} {} at {} of the {} roof.", where(row.loop), done,
                                        format_share(placement.roof_fraction), bound_name(placement)),
                .change = fmt::format(
                    "Only {}{} can make it much faster.",
                    level ? fmt::format("fewer bytes to and from {}", name_of(*level)) : "fewer FLOPs",
                    has_idle_threads ? ", or more threads," : "")};
}

}  // namespace rafter::diagnose
