#include "compare/judgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "schema/names.hpp"

namespace rafter::compare {
namespace {

// Empty if the row has the quantity, or has no use for it.
std::optional<std::string> why_unknown(const Loop& loop, Quantity quantity, const char* side) {
  if (!loop.work)
    return fmt::format("the {} run has no counts for it ({})", side,
                       loop.no_rate_reason.value_or("none were made"));
  const auto level = traffic_level(quantity);
  if (!level || amount_of(loop, quantity)) return std::nullopt;
  if (loop.traffic) return fmt::format("the {} run's machine has no {}", side, name_of(*level));
  return fmt::format("the {} run has no traffic for it ({})", side,
                     loop.no_traffic_reason.value_or("it was not traced"));
}

// One reading of two ranges.
struct Reading {
  double before = 0;
  double after = 0;
  bool more_is_better = false;

  double loss() const { return more_is_better ? before - after : after - before; }
  // A change of just the limit passes, whichever way the product is rounded.
  bool exceeds(double limit) const { return loss() > (limit + 1e-9) * before; }
};

std::string signed_share(const Reading& reading) {
  const double change = relative_change(reading.before, reading.after);
  if (std::isinf(change)) return "any growth";
  return (change < 0 ? "-" : "+") + format_share(std::abs(change));
}

}  // namespace

Check judge(const Loop& before, const Loop& after, const Rule& rule) {
  const auto from = amount_of(before, rule.quantity), to = amount_of(after, rule.quantity);
  Check check{.rule = rule};
  if (from) check.before = from->value;
  if (to) check.after = to->value;
  if (!from || !to) {
    check.reason = why_unknown(before, rule.quantity, "old");
    if (!check.reason) check.reason = why_unknown(after, rule.quantity, "new");
    check.outcome = check.reason ? Outcome::undecided : Outcome::waived;
    if (!check.reason) check.reason = "it does next to no FLOPs";
    return check;
  }

  const bool rises = is_quality(rule.quantity);
  const Reading lowest{from->most, to->least, rises}, highest{from->least, to->most, rises};
  const Reading& kindest = rises ? highest : lowest;
  const Reading& harshest = rises ? lowest : highest;
  const Reading likeliest{from->value, to->value, rises};
  const double negligible =
      std::min(negligible_amount(before, rule.quantity), negligible_amount(after, rule.quantity));
  // Bursts leave a row that lives in a cache some doubt, and that should take more than a trifle to stop a
  // merge.
  const bool is_small = harshest.loss() <= (traffic_level(rule.quantity) ? 10 : 1) * negligible;
  if (!likeliest.exceeds(rule.limit) && (is_small || !harshest.exceeds(2 * rule.limit))) return check;
  if (kindest.exceeds(rule.limit) && kindest.loss() > negligible) {
    check.outcome = Outcome::failed;
  } else if (is_small) {
    check.outcome = Outcome::waived;
    check.reason = "the change is tiny beside the rest of its work";
  } else {
    check.outcome = Outcome::undecided;
    check.reason =
        fmt::format("the change lies anywhere from {} to {}", signed_share(lowest), signed_share(highest));
  }
  return check;
}

}  // namespace rafter::compare
