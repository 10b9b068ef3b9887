#include "profile/rows/estimated_code.hpp"

#include <cmath>

#include "profile/isa.hpp"

namespace rafter::profile {
namespace {

constexpr const char* too_brief_reason =
    "it ended before Rafter's counters saw enough of it; --exact would count it";

// Before the markers are heard: the counters cost about half of what the model adds up, as the core overlaps
// them with other work. Code that keeps the core busy also feels its new alignment and unrolling.
Slowdown expected_slowdown(double added_seconds, double instructions, double seconds) {
  constexpr double fastest_instructions_per_s = 12e9;
  const double added = seconds > 0 ? std::min(added_seconds / seconds, 1.0) : 0;
  const double busy = seconds > 0 ? std::min(instructions / seconds / fastest_instructions_per_s, 1.0) : 0;
  const double factor = 1 / (1 - added / 2);
  return {factor, factor * (0.01 + 0.5 * added + 0.12 * busy)};
}

}  // namespace

std::optional<std::string> EstimatedCode::why_not_counted(const Function& function) const {
  if (windows_.totals.contains(&function)) return std::nullopt;
  const auto failure = windows_.failures.find(&function);
  return failure != windows_.failures.end() ? failure->second
                                            : function.uncountable.value_or(too_brief_reason);
}

std::string EstimatedCode::why_no_work() const { return too_brief_reason; }

std::map<RowId, RowWork> EstimatedCode::work_by_row(std::span<const Charge> charges) {
  note_usage(charges);
  for (const auto& [function, totals] : windows_.totals) add_work(*function, totals);
  for (size_t cycle = 0; cycle < windows_.cycles().size(); ++cycle) add_cycle(cycle, charges);

  const double sample_seconds =
      code_.log.seconds() / static_cast<double>(std::max<uint64_t>(code_.log.samples(), 1));
  std::map<RowId, RowWork> estimates;
  for (const auto& [row, totals] : rows_) {
    double counted_seconds = 0;
    for (const RowCycle& cycle : totals.cycles) counted_seconds += cycle.counted_seconds;
    const Slowdown expected = expected_slowdown(
        totals.added_seconds, static_cast<double>(totals.work.instructions), counted_seconds);
    if (const auto whole = extrapolate(totals.cycles, expected, sample_seconds)) {
      estimates[row] = {totals.work.scaled(whole->factor), whole->error,
                        counted_seconds * (1 - 1 / whole->slowdown.factor)};
    }
  }
  return estimates;
}

void EstimatedCode::note_usage(std::span<const Charge> charges) {
  for (size_t stack = 0; stack < charges.size(); ++stack) {
    const std::vector<Frame>& frames = code_.rows.frames_of(stack);
    if (frames.front().instruction == no_index || !windows_.totals.contains(frames.front().function))
      continue;
    const double seconds = code_.log.stacks()[stack].seconds;
    const Charge& charge = charges[stack];
    Usage& usage = usage_[frames.front().function];
    usage.seconds += seconds;
    if (charge.kind != Charge::Kind::row) {
      usage.runtime_seconds += seconds;
    } else if (code_.rows.rows_of(*frames.front().function).owners[frames.front().instruction] == no_index) {
      const Frame& call = frames[charge.frame];
      CallSite& site = usage.sites[charge.frame == 0 ? CodeAddress{} : call.place];
      site.row = charge.row;
      site.seconds += seconds;
      if (charge.frame != 0) {
        site.calls =
            static_cast<double>(windows_.totals.at(call.function)
                                    .block_runs[call.function->instructions[call.instruction].block]);
      }
    }
  }
}

// By the number of calls, which is exact if each does the same work, unless the samples show otherwise.
EstimatedCode::Shares EstimatedCode::shares_of_callers(const Function& function) {
  const auto& sites = usage_[&function].sites;
  if (sites.empty()) return {{code_.rows.rows_of(function).own_row, 1}};
  double seconds = 0, calls = 0;
  for (const auto& [place, site] : sites) {
    seconds += site.seconds;
    calls += site.calls;
  }
  Shares by_time, by_calls;
  for (const auto& [place, site] : sites) {
    by_time[site.row] += site.seconds / seconds;
    by_calls[site.row] += calls > 0 ? site.calls / calls : 0;
  }
  const double samples = seconds / code_.log.seconds() * static_cast<double>(code_.log.samples());
  const auto agrees = [&](const auto& share) {
    // The same call takes longer from one loop than from another, by what the core can overlap with it.
    const double usual_difference = 0.4 * std::min(share.second, 1 - share.second);
    return std::abs(by_calls[share.first] - share.second) <=
           usual_difference + 3 * std::sqrt((share.second * (1 - share.second) + 1 / samples) / samples);
  };
  return calls > 0 && std::ranges::all_of(by_time, agrees) ? by_calls : by_time;
}

EstimatedCode::Shares EstimatedCode::shares_of(const Function& function, RowId owner) {
  Shares shares = owner == no_index ? shares_of_callers(function) : Shares{{owner, 1}};
  const Usage& usage = usage_[&function];
  for (auto& [row, share] : shares)
    share *= usage.seconds > 0 ? 1 - usage.runtime_seconds / usage.seconds : 1;
  return shares;
}

void EstimatedCode::add_work(const Function& function, const FunctionTotals& totals) {
  const std::vector<RowId>& owners = code_.rows.rows_of(function).owners;
  std::map<RowId, Work> work_by_owner;
  std::map<int, std::map<RowId, double>> runs_by_loop;
  double all_runs = 0;
  for (int i = 0; i < std::ssize(function.instructions); ++i) {
    const uint64_t runs = totals.block_runs[function.instructions[i].block];
    if (runs == 0) continue;
    work_by_owner[owners[i]].add(isa::fixed_work_of(function, i), runs);
    runs_by_loop[function.loop_of(i)][owners[i]] += static_cast<double>(runs);
    all_runs += static_cast<double>(runs);
  }
  for (const auto& [instruction, work] : totals.varying_work) work_by_owner[owners[instruction]].add(work);

  std::map<RowId, Shares> shares_by_owner;
  for (const auto& [owner, work] : work_by_owner) {
    for (const auto& [row, share] : shares_by_owner[owner] = shares_of(function, owner)) {
      totals_of(row).work.add(work.scaled(share));
      totals_of(row).added_seconds +=
          totals.added_seconds * share * static_cast<double>(work.instructions) / std::max(all_runs, 1.0);
    }
  }
  for (const auto& [loop, runs_by_owner] : runs_by_loop) {
    double runs = 0;
    for (const auto& [owner, its_runs] : runs_by_owner) runs += its_runs;
    for (const auto& [owner, its_runs] : runs_by_owner) {
      for (const auto& [row, share] : shares_by_owner[owner]) {
        // The shares of callers hold for the whole run only, so each of them goes by its own loops.
        if (row == owner || row == code_.rows.rows_of(function).own_row)
          unit_shares_[{&function, loop}][row] += share * its_runs / runs;
      }
    }
  }
}

void EstimatedCode::add_cycle(size_t index, std::span<const Charge> charges) {
  const Cycle& cycle = windows_.cycles()[index];
  for (const auto& [unit, progress] : cycle.progress) {
    for (const auto& [row, share] : unit_shares_[unit])
      totals_of(row).cycles[index].progress.add(progress, share);
  }
  double counted_seconds = 0, marked_seconds = 0;
  for (const auto& [key, seconds] : cycle.seconds) {
    const auto [stack, watch] = key;
    if (watch != Watch::blind) (watch == Watch::counted ? counted_seconds : marked_seconds) += seconds;
    const auto row = rows_.find(charges[stack].row);
    if (row == rows_.end()) continue;
    RowCycle& its = row->second.cycles[index];
    (watch == Watch::counted  ? its.counted_seconds
     : watch == Watch::marked ? its.marked_seconds
                              : its.blind_seconds) += seconds;
  }
  for (auto& [row, totals] : rows_)
    totals.cycles[index].native_per_counted = counted_seconds > 0 ? marked_seconds / counted_seconds : 0;
}

EstimatedCode::RowTotals& EstimatedCode::totals_of(RowId row) {
  RowTotals& totals = rows_[row];
  totals.cycles.resize(windows_.cycles().size());
  return totals;
}

}  // namespace rafter::profile
