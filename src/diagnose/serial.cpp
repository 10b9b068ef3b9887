// A loop that one thread runs alone, in a program that has several.
#include <fmt/core.h>

#include <algorithm>

#include "diagnose/rules.hpp"
#include "diagnose/threads.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> serial(const Subject& row) {
  const int team = idle_team_size(row.profile);
  constexpr double least_share = 0.05;
  if (team < 2 || row.loop.kind != RowKind::loop || !row.loop.thread_spread ||
      row.loop.thread_spread->count > 1 || row.loop.seconds < least_share * row.profile.total.seconds) {
    return std::nullopt;
  }
  // Iterations that need each other's results cannot be shared out.
  const InnerLoop* inner = row.main_inner_loop();
  if (inner && inner->chain && !inner->chain->is_reduction) return std::nullopt;
  return Advice{
      .evidence =
          fmt::format("{} runs on one thread for {}, {} of the run, while the program's other loops have {}.",
                      where(row.loop), format_seconds(row.loop.seconds),
                      format_share(std::min(row.loop.seconds / row.profile.total.seconds, 1.0)), team),
      .change = fmt::format("If its iterations are independent, share them out too, as `{}` does.",
                            is_fortran(row.loop) ? "!$omp parallel do" : "#pragma omp parallel for"),
      .speedup = speedup_with_threads(row, team)};
}

}  // namespace rafter::diagnose
