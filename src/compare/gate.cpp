#include "compare/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <tuple>
#include "base/units.hpp"
#include "compare/judgement.hpp"
#include "compare/work_likeness.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::compare {
namespace {

// Doubt about a shorter loop is stated, and the total answers for it.
bool is_major(const LoopPair& pair, const Comparison& comparison) {
  constexpr double major_share = 0.1;
  return (pair.before && time_share(pair.before->thread_seconds, comparison.before->total) >= major_share) ||
         (pair.after && time_share(pair.after->thread_seconds, comparison.after->total) >= major_share);
}

bool is_unsteady(const LoopPair& pair) {
  return (pair.before && has_unsteady_work(*pair.before)) || (pair.after && has_unsteady_work(*pair.after));
}

std::optional<Refusal> why_refused(const Comparison& comparison, std::span<const Rule> rules) {
  if (!comparison.related)
    return Refusal{"the profiles seem to be of unrelated programs", "name two profiles of one program"};
  const bool gates_traffic =
      std::ranges::any_of(rules, [](const Rule& rule) { return traffic_level(rule.quantity).has_value(); });
  const std::vector refusals = differences_of(*comparison.before, *comparison.after, gates_traffic);
  if (!refusals.empty()) return refusals.front();
  for (const LoopPair& pair : comparison.loops) {
    if (!is_unsteady(pair) || !is_major(pair, comparison)) continue;
    return Refusal{
        fmt::format("the work of {} depends on the clock or on a signal", pair.latest().place.function),
        "give the program a fixed amount of work"};
  }
  return std::nullopt;
}

// Loops that are gone, and whose work this one may have taken over, by fusion or inlining.
std::vector<const Loop*> vanished_neighbours(const LoopPair& pair, const Comparison& comparison) {
  const std::string& function = pair.before->place.function;
  std::vector<const Loop*> loops;
  for (const auto& [gone, after, basis] : comparison.loops) {
    if (after != nullptr) continue;
    const auto is_own = [&](const Caller& caller) { return caller.place.function == function; };
    const auto is_shared = [&](const Caller& caller) {
      return source_file_name(*gone) == source_file_name(*pair.before) &&
             std::ranges::any_of(pair.before->callers, [&](const Caller& own) {
               return own.place.function == caller.place.function;
             });
    };
    if (gone->place.function == function || std::ranges::any_of(gone->callers, is_own) ||
        std::ranges::any_of(gone->callers, is_shared))
      loops.push_back(gone);
  }
  return loops;
}

// Exactly what the two had between them, and not just some growth that a lost neighbour could cover.
const Loop* absorbed_loop(const LoopPair& pair, const Comparison& comparison, const Rule& rule) {
  std::vector<const Loop*> parts{pair.before};
  for (const Loop* gone : vanished_neighbours(pair, comparison)) {
    parts.push_back(gone);
    for (const Loop& sum : {sum_of(std::array{pair.before, gone}), sum_of(parts)}) {
      if (work_likeness(sum, *pair.after).amount > work_likeness(*pair.before, *pair.after).amount ||
          work_likeness(sum, *pair.after).same_flops) {
        if (judge(sum, *pair.after, rule).outcome <= Outcome::waived) return gone;
      }
    }
  }
  return nullptr;
}

Check check_loop(size_t index, const Comparison& comparison, const Rule& rule) {
  const LoopPair& pair = comparison.loops[index];
  Check check = judge(*pair.before, *pair.after, rule);
  check.loop = index;
  if (check.outcome <= Outcome::waived) return check;
  if (is_unsteady(pair)) {
    check.reason = "its work depends on the clock or on a signal";
  } else if (const Loop* gone = absorbed_loop(pair, comparison, rule)) {
    check.reason = fmt::format("it seems to have taken over the work of a loop in {}, which is gone",
                               gone->place.function);
  } else if (check.outcome == Outcome::failed ||
             (is_major(pair, comparison) && (check.before || check.after))) {
    return check;
  }
  check.outcome = Outcome::waived;
  return check;
}

// The share of a run's time in rows for which the quantity is known.
double known_share(const Profile& profile, Quantity quantity) {
  if (!traffic_level(quantity)) return profile.total.coverage.value_or(1);
  double known = 0, all = 0;
  for (const Loop& loop : profile.loops) {
    all += loop.thread_seconds;
    known += amount_of(loop, quantity) || stays_in_registers(loop) ? loop.thread_seconds : 0;
  }
  return all > 0 ? known / all : 0;
}

// The totals without what one run may have counted or traced by chance, and the other not.
struct SteadyTotals {
  Loop before, after;
  double left_out_share = 0;  // of the new run's time
};

SteadyTotals steady_totals(const Comparison& comparison, Quantity quantity) {
  constexpr uint64_t surely_sampled = 10;
  std::vector<const Loop*> before, after;
  double left_out_seconds = 0;
  for (const OtherRow& row : comparison.after->other)
    left_out_seconds += row.kind == OtherKind::minor ? row.thread_seconds : 0;
  for (const LoopPair& pair : comparison.loops) {
    const bool is_steady = pair.is_matched() ? amount_of(*pair.before, quantity).has_value() ==
                                                   amount_of(*pair.after, quantity).has_value()
                                             : pair.latest().samples >= surely_sampled;
    if (!is_steady || is_unsteady(pair)) {
      left_out_seconds += pair.after ? pair.after->thread_seconds : 0;
      continue;
    }
    if (pair.before) before.push_back(pair.before);
    if (pair.after) after.push_back(pair.after);
  }
  return {sum_of(before), sum_of(after), time_share(left_out_seconds, comparison.after->total)};
}

// The mean of a quality also falls when the best code has less to do.
bool lesser_code_grew(const Comparison& comparison, Quantity quantity) {
  const auto lesser_work = [&](const Work& work) {
    if (quantity == Quantity::fma) return static_cast<double>(work.flops() - work.fma_flops);
    double vectors = 0;
    for (const auto& [flop_class, count] : work.flops_by_class)
      vectors += static_cast<double>(count) / std::max(flop_class.vector_bits, scalar_bits);
    return vectors;
  };
  const Loop& before = comparison.total_before;
  const Loop& after = comparison.total_after;
  return relative_change(lesser_work(*before.work), lesser_work(*after.work)) >
         0.01 + before.count_error.value_or(0) + after.count_error.value_or(0);
}

Check check_total(const Comparison& comparison, const Rule& rule) {
  Check check = judge(comparison.total_before, comparison.total_after, rule);
  const auto settle = [&](Outcome outcome, std::string reason) {
    check.outcome = outcome;
    check.reason = std::move(reason);
    return check;
  };
  if (traffic_level(rule.quantity) && stays_in_registers(comparison.total_after))
    return settle(Outcome::waived, "it loads and stores next to nothing");
  if (!check.before || !check.after) return check;
  const double known_before = known_share(*comparison.before, rule.quantity);
  const double known_after = known_share(*comparison.after, rule.quantity);
  // Work that slips out of sight looks like a saving, and work that comes into sight like a loss.
  const double lost_sight =
      check.outcome <= Outcome::waived ? known_before - known_after : known_after - known_before;
  if (lost_sight > 0.15 || (check.outcome <= Outcome::waived && known_after < 0.5)) {
    return settle(Outcome::undecided,
                  fmt::format("it is known for {} of the old run's time and {} of the new",
                              format_share(known_before), format_share(known_after)));
  }
  if (check.outcome <= Outcome::waived) return check;
  if (is_quality(rule.quantity) && !lesser_code_grew(comparison, rule.quantity))
    return settle(Outcome::waived, "the mean fell only because the best code has less to do");
  const SteadyTotals steady = steady_totals(comparison, rule.quantity);
  if (judge(steady.before, steady.after, rule).outcome > Outcome::waived) return check;
  constexpr double chance_share = 0.05;
  return settle(steady.left_out_share < chance_share ? Outcome::waived : Outcome::undecided,
                "the change lies in code that is too short to be seen in every run");
}

Refusal why_undecided(const Check& check, const Comparison& comparison) {
  const bool is_traffic = traffic_level(check.rule.quantity).has_value();
  const bool is_exact = comparison.before->mode == RunMode::exact && comparison.after->mode == RunMode::exact;
  const char* remedy = "raise that limit, or leave the rule out";
  if (!check.before || !check.after) {
    remedy = is_traffic ? "make both profiles with counts and traffic, or leave that rule out"
                        : "make both profiles with 'rafter run --exact', on a second or so of work";
  } else if (!is_exact) {
    remedy = "make both profiles with 'rafter run --exact', the new one with --baseline OLD too";
  } else if (is_traffic) {
    remedy = "make both profiles with --full-trace, or raise that limit";
  }
  return {fmt::format("{} of {} cannot be judged, as {}", name_of(check.rule.quantity),
                      check.loop ? comparison.loops[*check.loop].latest().place.function : "the total",
                      *check.reason),
          remedy};
}

// A loop without FLOPs has no vector width to lose, and one without bytes no traffic to gain.
bool applies(const Rule& rule, const LoopPair& pair) {
  if (!pair.is_matched()) return false;
  if (traffic_level(rule.quantity)) return !stays_in_registers(*pair.after);
  const auto is_integer = [](const Loop& loop) { return loop.work && !loop.work->is_numerical(); };
  return !is_quality(rule.quantity) || (!is_integer(*pair.before) && !is_integer(*pair.after));
}

}  // namespace

Gate apply_gate(const Comparison& comparison, std::span<const Rule> rules) {
  Gate gate{.rules = {rules.begin(), rules.end()}, .refusal = why_refused(comparison, rules)};
  if (gate.refusal) {
    gate.result = GateResult::refused;
    return gate;
  }
  for (const Rule& rule : rules) {
    const Check total = gate.checks.emplace_back(check_total(comparison, rule));
    if (total.outcome == Outcome::undecided && (!total.before || !total.after)) continue;
    for (size_t index = 0; index < comparison.loops.size(); ++index) {
      if (applies(rule, comparison.loops[index])) gate.checks.push_back(check_loop(index, comparison, rule));
    }
  }
  std::ranges::sort(gate.checks, {}, [](const Check& check) {
    return std::tuple(-static_cast<int>(check.outcome), check.rule.quantity, check.loop);
  });
  const Outcome worst = gate.checks.empty() ? Outcome::passed : gate.checks.front().outcome;
  if (worst == Outcome::failed) gate.result = GateResult::failed;
  if (worst == Outcome::undecided) {
    gate.result = GateResult::undecided;
    gate.refusal = why_undecided(gate.checks.front(), comparison);
  }
  return gate;
}

}  // namespace rafter::compare
