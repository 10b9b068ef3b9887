#include "profile/rows/estimated_code.hpp"

#include <cmath>

#include "profile/isa.hpp"

namespace rafter::profile {
namespace {

constexpr const char* too_brief_reason = "it ended before Rafter's counters saw enough of it";

// The same call takes longer from one loop than from another, by its cache misses and what overlaps with it.
constexpr double usual_difference_between_calls = 0.4;

// Before the markers are heard: the counters cost about half of what the model adds up, as the core overlaps
// them with other work. Code that keeps the core busy also feels its new alignment and unrolling.
Slowdown expected_slowdown(double added_seconds, double instructions, double seconds) {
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
  sample_seconds_ = code_.log.seconds() / static_cast<double>(std::max<uint64_t>(code_.log.samples(), 1));
  for (const Cycle& cycle : windows_.cycles()) {
    for (const auto& [key, seconds] : cycle.seconds) {
      RowTime& time = times_[charges[key.first].row];
      time.seconds += seconds;
      if (is_counted(key.second)) time.counted_seconds += seconds;
    }
  }
  for (const Cycle& cycle : windows_.cycles()) {
    for (const auto& [key, seconds] : cycle.seconds)
      note_usage(key.first, charges[key.first], key.second, seconds);
  }
  for (const auto& [function, totals] : windows_.totals) note_direct_calls(*function, totals);
  for (const auto& [function, totals] : windows_.totals) add_work(*function, totals);
  for (size_t cycle = 0; cycle < windows_.cycles().size(); ++cycle) add_cycle(cycle, charges);

  std::map<RowId, RowWork> estimates;
  for (const auto& [row, totals] : rows_) {
    if (const auto whole = estimate(totals)) estimates[row] = *whole;
  }
  for (const auto& [row, traced] : traced_work()) {
    if (!estimates.contains(row) && !ran_mostly_in_bursts(row, traced)) continue;
    // No rate can be had for a row that hardly ran but in a burst.
    RowWork& whole = estimates.try_emplace(row, Work{}, 1.0).first->second;
    const auto untraced = static_cast<double>(whole.work.instructions);
    whole.work.add(traced);
    if (untraced > 0) whole.traced_share = 1 - untraced / static_cast<double>(whole.work.instructions);
  }
  return estimates;
}

bool EstimatedCode::ran_mostly_in_bursts(RowId row, const Work& traced) {
  constexpr double usual_instructions_per_s = 1e9, stray_samples = 2;
  return (times_[row].seconds - stray_samples * sample_seconds_) * usual_instructions_per_s <
         static_cast<double>(traced.instructions);
}

std::optional<RowWork> EstimatedCode::estimate(const RowTotals& totals) const {
  double counted_seconds = 0;
  for (const RowCycle& cycle : totals.cycles[in_instructions]) counted_seconds += cycle.counted_seconds;
  const Slowdown expected =
      expected_slowdown(totals.added_seconds, static_cast<double>(totals.work.instructions), counted_seconds);
  const auto whole = extrapolate(totals.cycles[in_instructions], expected, sample_seconds_);
  if (!whole) return std::nullopt;
  const Extrapolation arithmetic =
      extrapolate(totals.cycles[in_flops], whole->slowdown, sample_seconds_).value_or(*whole);

  Work work = totals.work.scaled(whole->factor);
  const Work flops = totals.work.scaled(arithmetic.factor);
  std::tie(work.flops_by_class, work.fma_flops, work.division_flops) =
      std::tie(flops.flops_by_class, flops.fma_flops, flops.division_flops);
  const double error = work.is_numerical() ? std::max(whole->error, arithmetic.error) : whole->error;
  const auto share = [](uint64_t part, uint64_t all) {
    return static_cast<double>(part) / std::max(static_cast<double>(all), 1.0);
  };
  const double division_error =
      std::max(share(totals.doubtful.instructions, totals.work.instructions),
               work.is_numerical() ? share(totals.doubtful.flops(), totals.work.flops()) : 0);
  return RowWork{work, std::hypot(error, division_error), counted_seconds * (1 - 1 / whole->slowdown.factor),
                 whole->pace};
}

void EstimatedCode::note_usage(size_t stack, const Charge& charge, Watch watch, double seconds) {
  const std::vector<Frame>& frames = code_.rows.frames_of(stack);
  const Frame& sampled = frames.front();
  if (sampled.instruction == no_index || !windows_.totals.contains(sampled.function)) return;
  Usage& usage = usage_[sampled.function];
  usage.seconds += seconds;
  if (charge.kind != Charge::Kind::row) usage.runtime_seconds += seconds;
  if (charge.kind != Charge::Kind::row ||
      code_.rows.rows_of(*sampled.function).owners[sampled.instruction] != no_index)
    return;

  if (watch == Watch::callee_missed) usage.missed_seconds += seconds;
  if (watch == Watch::callee_alone) usage.alone_seconds += seconds;
  const Frame& call = frames[charge.frame];
  CallSite& site = usage.sites[charge.frame == 0 ? CodeAddress{} : call.place];
  site.row = charge.row;
  // The native samples tell as much of who calls it, and are many more.
  const RowTime& time = times_.at(charge.row);
  site.seconds += seconds * std::max(time.counted_seconds / time.seconds, 1e-3);
  usage.samples += seconds / sample_seconds_;
  if (charge.frame == 0) return;
  usage.called_through.insert(frames[charge.frame - 1].function);
  const int block = call.function->instructions[call.instruction].block;
  site.calls = static_cast<double>(windows_.totals.at(call.function).block_runs[block]);
}

// For callees that no sample saw there.
void EstimatedCode::note_direct_calls(const Function& caller, const FunctionTotals& totals) {
  for (int block = 0; block < std::ssize(caller.blocks); ++block) {
    const Instruction& call = caller.last_of(block);
    const RowId row = code_.rows.rows_of(caller).owners[caller.blocks[block].end - 1];
    if (call.flow != Flow::call || totals.block_runs[block] == 0 || row == no_index) continue;
    const Function* callee = code_.functions.known_at({caller.module, call.target});
    if (!windows_.totals.contains(callee)) continue;
    usage_[callee].sites.try_emplace({caller.module, call.range().end - 1}, row, 1e-3 * sample_seconds_,
                                     static_cast<double>(totals.block_runs[block]));
  }
}

double EstimatedCode::calls_of(const Function* function) const {
  const auto totals = windows_.totals.find(function);
  if (totals == windows_.totals.end()) return 0;
  return static_cast<double>(totals->second.block_runs[std::max(function->block_at(function->address()), 0)]);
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
  if (usage_[&function].seconds == 0) {
    // Nothing tells who made the other calls.
    const double all_calls = std::max(calls, calls_of(&function));
    by_calls[code_.rows.rows_of(function).own_row] = 1 - calls / all_calls;
    calls = all_calls;
  }
  for (const auto& [place, site] : sites) {
    by_time[site.row] += site.seconds / seconds;
    by_calls[site.row] += calls > 0 ? site.calls / calls : 0;
  }
  Usage& usage = usage_[&function];
  const double samples = usage.samples;
  const auto agrees = [&](const auto& share) {
    const double usual_difference = usual_difference_between_calls * std::min(share.second, 1 - share.second);
    return std::abs(by_calls[share.first] - share.second) <=
           usual_difference + 3 * std::sqrt((share.second * (1 - share.second) + 1 / samples) / samples);
  };
  const Overlap overlap = overlap_with_callers(function, seconds, calls);
  usage.overlap_doubt = overlap.doubt;
  const bool goes_by_calls =
      calls > 0 && (samples < 1 || (overlap.are_its_calls && std::ranges::all_of(by_time, agrees)));
  usage.is_divided_by_time = !goes_by_calls;
  Shares shares = goes_by_calls ? by_calls : by_time;
  for (auto& [row, share] : shares) share *= overlap.factor;
  return shares;
}

EstimatedCode::Overlap EstimatedCode::overlap_with_callers(const Function& function, double seconds,
                                                           double calls) const {
  const Usage& usage = usage_.at(&function);
  const double callers_seconds = seconds + 2 * sample_seconds_;
  // By chance, more samples may have missed it than the callers' estimate holds.
  const double counted_seconds =
      std::max(callers_seconds - usage.missed_seconds + usage.alone_seconds, 2 * sample_seconds_);
  const double by_time = callers_seconds / counted_seconds;
  const double doubt =
      2 * std::sqrt((usage.missed_seconds + usage.alone_seconds) * sample_seconds_) / counted_seconds;
  if (usage.called_through.size() != 1 || calls == 0) return {by_time, doubt};

  // A call through a pointer may go elsewhere too, and one that leads here by another function need not
  // always. Where the calls do add up, they tell the factor more exactly than a few samples.
  const Function* called = *usage.called_through.begin();
  const double by_calls = calls / std::max(calls_of(called), 1.0) * windows_.stretch_of(called, &function);
  const double plausible = std::clamp(by_calls, by_time * (1 - doubt), by_time * (1 + doubt));
  constexpr double most_stray_share = 0.1;
  if (std::abs(by_calls - plausible) <= most_stray_share * by_calls) return {plausible, 0, true};
  return {by_time, doubt, std::abs(by_calls - 1) <= most_stray_share * by_calls};
}

EstimatedCode::Shares EstimatedCode::shares_of(const Function& function, RowId owner) {
  Shares shares = owner == no_index ? shares_of_callers(function) : Shares{{owner, 1}};
  const Usage& usage = usage_[&function];
  for (auto& [row, share] : shares)
    share *= usage.seconds > 0 ? 1 - usage.runtime_seconds / usage.seconds : 1;
  return shares;
}

std::map<RowId, Work> EstimatedCode::traced_work() {
  std::map<RowId, Work> rows;
  for (const auto& [function, totals] : windows_.traced_totals) {
    for (const auto& [key, work] : parts_of(*function, totals)) {
      for (const auto& [row, share] : shares_of(*function, key.second)) rows[row].add(work.scaled(share));
    }
  }
  std::erase_if(rows, [](const auto& row) { return row.second.instructions == 0; });
  return rows;
}

EstimatedCode::Parts EstimatedCode::parts_of(const Function& function, const FunctionTotals& totals) {
  const std::vector<RowId>& owners = code_.rows.rows_of(function).owners;
  Parts parts;
  for (int i = 0; i < std::ssize(function.instructions); ++i) {
    const uint64_t runs = totals.block_runs[function.instructions[i].block];
    if (runs == 0) continue;
    Work& work = parts[{function.loop_of(i), owners[i]}];
    work.add(isa::fixed_work_of(function, i), runs);
    if (const auto varying = totals.varying_work.find(i); varying != totals.varying_work.end())
      work.add(varying->second);
  }
  return parts;
}

void EstimatedCode::add_work(const Function& function, const FunctionTotals& totals) {
  const Parts parts = parts_of(function, totals);
  const Usage& usage = usage_[&function];
  std::map<int, double> instructions_by_loop;
  double all_instructions = 0;
  for (const auto& [key, work] : parts) {
    instructions_by_loop[key.first] += static_cast<double>(work.instructions);
    all_instructions += static_cast<double>(work.instructions);
  }

  for (const auto& [key, work] : parts) {
    const auto [loop, owner] = key;
    for (const auto& [row, share] : shares_of(function, owner)) {
      RowTotals& row_totals = totals_of(row);
      const double instructions = share * static_cast<double>(work.instructions);
      row_totals.work.add(work.scaled(share));
      row_totals.added_seconds += totals.added_seconds * instructions / all_instructions;
      if (owner == no_index) row_totals.doubtful.add(work.scaled(share * usage.overlap_doubt));
      if (owner == no_index && usage.is_divided_by_time)
        row_totals.doubtful.add(
            work.scaled(share * usual_difference_between_calls * std::max(1 - share, 0.0)));
      const bool is_own = row == owner || row == code_.rows.rows_of(function).own_row;
      (is_own ? own_shares_ : callers_shares_)[{&function, loop}][row] +=
          instructions / instructions_by_loop[loop];
      if (is_own) own_instructions_[row] += instructions;
    }
  }
}

void EstimatedCode::add_cycle(size_t index, std::span<const Charge> charges) {
  const Cycle& cycle = windows_.cycles()[index];
  for (const auto& [unit, progress] : cycle.progress) {
    for (const auto& [row, share] : own_shares_[unit]) {
      for (const Measure measure : measures)
        totals_of(row).cycles[measure][index].progress.add(progress[measure], share);
    }
  }
  add_callees_progress(index);

  std::map<RowId, RowCycle> times;
  double counted_seconds = 0, marked_seconds = 0;
  for (const auto& [key, seconds] : cycle.seconds) {
    const auto [stack, watch] = key;
    RowCycle& its = times[charges[stack].row];
    (is_counted(watch)        ? its.counted_seconds
     : watch == Watch::marked ? its.marked_seconds
                              : its.blind_seconds) += seconds;
    if (is_counted(watch)) counted_seconds += seconds;
    if (watch == Watch::marked) marked_seconds += seconds;
  }
  for (auto& [row, totals] : rows_) {
    const RowCycle& its = times[row];
    for (auto& cycles : totals.cycles)
      cycles[index] = {cycles[index].progress, its.counted_seconds, its.marked_seconds,
                       its.blind_seconds,      counted_seconds,     marked_seconds};
  }
}

// A callee's progress in one cycle goes to the callers that were running then.
void EstimatedCode::add_callees_progress(size_t index) {
  std::map<RowId, double> activity;
  for (const auto& [row, instructions] : own_instructions_) {
    const UnitProgress& own = rows_.at(row).cycles[in_instructions][index].progress;
    activity[row] = instructions > 0 ? (own.counted > 0 ? own.counted : own.native) / instructions : 0;
  }
  for (const auto& [unit, progress] : windows_.cycles()[index].progress) {
    double all_shares = 0, active_shares = 0;
    for (const auto& [row, share] : callers_shares_[unit]) {
      all_shares += share;
      active_shares += share * activity[row];
    }
    for (const auto& [row, share] : callers_shares_[unit]) {
      if (activity[row] == 0 || active_shares == 0) continue;
      for (const Measure measure : measures)
        totals_of(row).cycles[measure][index].progress.add(
            progress[measure], all_shares * share * activity[row] / active_shares);
    }
  }
}

EstimatedCode::RowTotals& EstimatedCode::totals_of(RowId row) {
  RowTotals& totals = rows_[row];
  for (auto& cycles : totals.cycles) cycles.resize(windows_.cycles().size());
  return totals;
}

}  // namespace rafter::profile
