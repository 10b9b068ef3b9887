#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <tuple>
#include "base/units.hpp"

namespace rafter::report {

std::vector<RankedFinding> ranked_findings(const Profile& profile) {
  std::vector<RankedFinding> ranked;
  for (const Loop& loop : profile.loops) {
    for (const Finding& finding : loop.findings) {
      if (finding.kind != FindingKind::at_roof) ranked.push_back({&loop, &finding});
    }
  }
  std::ranges::sort(ranked, {}, [](const RankedFinding& entry) {
    return std::tuple(-entry.finding->saved_seconds, entry.loop, entry.finding);
  });
  return ranked;
}

std::string saving_label(const Finding& finding, const Totals& total) {
  if (total.seconds <= 0) return format_seconds(finding.saved_seconds);
  return fmt::format("{}, {} of the run", format_seconds(finding.saved_seconds),
                     format_share(std::min(finding.saved_seconds / total.seconds, 1.0)));
}

}  // namespace rafter::report
