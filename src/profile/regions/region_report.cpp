#include "profile/regions/region_report.hpp"

#include <bit>
#include <cmath>

#include "profile/regions/region_notes.hpp"
#include "rafter/regions.h"

namespace rafter::profile {
namespace {

using regions::Calls;

// Processes that had the region at overlapping times are taken to be in it together, as ranks are.
double wall_seconds_of(std::vector<Calls> processes) {
  std::ranges::sort(processes, {}, &Calls::first_seconds);
  double earlier_seconds = 0, longest_seconds = 0, end_seconds = 0;
  for (const Calls& calls : processes) {
    if (calls.first_seconds >= end_seconds) earlier_seconds += std::exchange(longest_seconds, 0);
    longest_seconds = std::max(longest_seconds, std::min(calls.wall_seconds, calls.thread_seconds));
    end_seconds = std::max(end_seconds, calls.last_seconds);
  }
  return earlier_seconds + longest_seconds;
}

Calls sum_of_processes(const std::vector<Calls>& processes) {
  Calls sum{.wall_seconds = wall_seconds_of(processes)};
  for (const Calls& calls : processes) {
    for (const auto count :
         {&Calls::finished, &Calls::unfinished, &Calls::stray_ends, &Calls::bad_declarations})
      sum.*count += calls.*count;
    for (const auto amount : {&Calls::thread_seconds, &Calls::paused_seconds, &Calls::flops, &Calls::bytes})
      sum.*amount += calls.*amount;
    sum.has_early_call |= calls.has_early_call;
    sum.precisions |= calls.precisions;
    sum.levels |= calls.levels;
  }
  return sum;
}

std::optional<DeclaredWork> declared_in(const Calls& calls) {
  if (!(calls.flops > 0) && !(calls.bytes > 0)) return std::nullopt;
  const auto count_of = [](double amount) {
    return amount > 0 ? static_cast<uint64_t>(std::min(amount + 0.5, 1.8e19)) : 0;
  };
  DeclaredWork declared{count_of(calls.flops), count_of(calls.bytes)};
  // Of two precisions, the one with the higher roof, which mixed work cannot pass.
  if (calls.precisions >> RAFTER_FP32 & 1) declared.precision = Precision::fp32;
  const int level = std::countr_zero(calls.levels);
  if (std::has_single_bit(calls.levels) && level >= RAFTER_L1 && level <= RAFTER_DRAM)
    declared.level = static_cast<Level>(level - RAFTER_L1);
  return declared;
}

// What the samples say of a region's time.
struct SampledTime {
  double samples = 0;
  double own_seconds = 0;         // of the threads that entered it, as the regions' clock saw them
  double own_native_seconds = 0;  // the same without Rafter
  double helping_seconds = 0;     // without Rafter, and without waiting
};

class RegionReport {
 public:
  RegionReport(const Calls& calls, const RegionStacks& stacks, const SampleLog& log,
               const RowDivider& divider)
      : calls_(calls), stacks_(stacks), log_(log), divider_(divider) {
    for (const auto& [stack, share] : stacks.all) {
      const auto share_in = [&](const StackShares& part) {
        return part.contains(stack) ? part.at(stack) : 0;
      };
      const double helping = share_in(stacks.helping), own = share - helping;
      sampled_.samples += share * static_cast<double>(log.stacks()[stack].samples);
      sampled_.own_seconds += (own - share_in(stacks.paused)) * log.stacks()[stack].seconds;
      sampled_.own_native_seconds += own * divider.native_seconds(stack);
      if (divider.row_of(stack) != no_index)
        sampled_.helping_seconds += helping * divider.native_seconds(stack);
    }
  }

  Region describe(const std::string& name, const Profile& profile) const {
    Region region{.row = {.place = {name}, .samples = static_cast<uint64_t>(std::round(sampled_.samples))},
                  .calls = calls_.finished,
                  .unfinished_calls = calls_.unfinished,
                  .declared = declared_in(calls_)};
    if (calls_.finished > 0) set_times(region.row);
    region.no_counts_reason = profile.total.work ? count(region) : profile.total.no_counts_reason;
    if (region.counted && !region.declared) region.row.traffic = traffic(*region.counted, profile.loops);
    region.choose_work();
    region.row.no_rate_reason = why_no_rate(region);
    return region;
  }

 private:
  // The samples cover the stretch, and the clock the calls that ended in it.
  bool is_cut() const { return calls_.unfinished > 0 || calls_.has_early_call; }

  void set_times(Loop& row) const {
    if (calls_.thread_seconds <= 0) return;
    const double scale =
        is_cut() && sampled_.own_seconds > 0 ? calls_.thread_seconds / sampled_.own_seconds : 1;
    const double own_seconds = std::max(
        calls_.thread_seconds + std::min(scale, 1.0) * (sampled_.own_native_seconds - sampled_.own_seconds),
        calls_.thread_seconds / 4);
    row.seconds = calls_.wall_seconds * own_seconds / calls_.thread_seconds;
    row.thread_seconds = own_seconds + scale * sampled_.helping_seconds;
  }

  // Gives the reason if it cannot.
  std::optional<std::string> count(Region& region) const {
    constexpr double fewest_samples = 20, most_uncounted_share = 0.05, most_cut_share = 0.05;
    if (sampled_.samples < fewest_samples) return "it had too few samples to be given a part of the counts";
    if (is_cut() &&
        std::abs(sampled_.own_seconds - calls_.thread_seconds) > most_cut_share * calls_.thread_seconds)
      return "a long call of it lies partly outside the profile";
    double counted_seconds = 0, uncounted_seconds = 0, erring_flops = 0, erring_instructions = 0;
    for (const auto& [stack, share] : stacks_.all)
      uncounted_seconds += divider_.is_unknown_code(stack) ? share * log_.stacks()[stack].seconds : 0;
    Work work;
    for (const auto& [row, part] : divider_.divide(stacks_.all)) {
      const bool is_counted = part.work && part.work->work.instructions > 0;
      (is_counted ? counted_seconds : uncounted_seconds) += part.seconds;
      if (!is_counted) continue;
      work.add(part.work->work);
      erring_flops += part.work->error.value_or(0) * static_cast<double>(part.work->work.flops());
      erring_instructions += part.work->error.value_or(0) * static_cast<double>(part.work->work.instructions);
    }
    if (counted_seconds == 0 || uncounted_seconds > most_uncounted_share * counted_seconds)
      return "a part of its code was not counted";
    region.counted = work;
    region.count_error = work.is_numerical() ? erring_flops / static_cast<double>(work.flops())
                                             : erring_instructions / static_cast<double>(work.instructions);
    return std::nullopt;
  }

  // Its part of its loops' traffic, if nearly all of its bytes are in loops that have that.
  std::optional<Traffic> traffic(const Work& work, std::span<const Loop> loops) const {
    Traffic sum;
    double covered_share = 0;
    for (const auto& [row, part] : divider_.divide(stacks_.all)) {
      if (!part.work || part.seconds < least_listed_share * part.share * log_.seconds()) continue;
      const auto index = divider_.index_among(loops, row);
      if (!index || !loops[*index].traffic) continue;
      const Traffic& whole = *loops[*index].traffic;
      for (const auto& [level, bytes] : whole.levels) {
        for (const auto count :
             {&LevelTraffic::read_bytes, &LevelTraffic::written_bytes, &LevelTraffic::doubt_bytes})
          sum.levels[level].*count += static_cast<uint64_t>(part.share * static_cast<double>(bytes.*count));
      }
      const double share = static_cast<double>(part.work->work.core_bytes()) /
                           static_cast<double>(std::max<uint64_t>(work.core_bytes(), 1));
      covered_share += share;
      sum.traced_share += share * whole.traced_share;
    }
    constexpr double least_covered_share = 0.95;
    return covered_share >= least_covered_share ? std::optional(sum) : std::nullopt;
  }

  std::optional<std::string> why_no_rate(const Region& region) const {
    if (region.calls == 0) return "none of its calls ended";
    if (!region.row.work)
      return "it declares no work, and " + region.no_counts_reason.value_or("was not counted");
    // Its time in bursts is known only from its speed outside them.
    constexpr double most_paused_ratio = 20, most_error = 0.3;
    if (calls_.paused_seconds > most_paused_ratio * calls_.thread_seconds)
      return "it ran mostly while Rafter traced addresses; --no-traffic or --exact would time it";
    if (region.row.seconds == 0) return "it was too short to time";
    if (region.row.count_error > most_error) return "it declares no work, and its counts are too uncertain";
    return std::nullopt;
  }

  const Calls& calls_;
  const RegionStacks& stacks_;
  const SampleLog& log_;
  const RowDivider& divider_;
  SampledTime sampled_;
};

}  // namespace

std::map<std::string, RegionStacks> stacks_of_regions(const SampleLog& log, const RegionWatch& watch) {
  std::map<std::string, RegionStacks> found;
  const auto& recorded = watch.recorded().regions;
  const auto add = [&](size_t stack, const RegionMark& mark, double share) {
    for (const auto* names : {&mark.open.own, &mark.open.helped}) {
      for (const regions::NameId name : *names) {
        if (!recorded.contains(name)) continue;
        RegionStacks& stacks = found[recorded.at(name).name];
        stacks.all[stack] += share;
        if (names == &mark.open.helped) stacks.helping[stack] += share;
        if (names == &mark.open.own && mark.is_paused) stacks.paused[stack] += share;
      }
    }
  };

  // A sample whose regions are not known is divided like the others at the same instruction, or failing
  // that, like all others.
  std::map<std::optional<CodeAddress>, std::map<uint32_t, double>> marks_seen;
  for (const SampleLog::StackTotal& total : log.stacks()) {
    if (!watch.mark(total.stack->region_mark).open.is_known) continue;
    marks_seen[total.stack->frames.front()][total.stack->region_mark] += total.seconds;
    marks_seen[std::nullopt][total.stack->region_mark] += total.seconds;
  }
  for (size_t index = 0; index < log.stacks().size(); ++index) {
    const Stack& stack = *log.stacks()[index].stack;
    const RegionMark& mark = watch.mark(stack.region_mark);
    add(index, mark, 1);
    if (mark.open.is_known) continue;
    const auto& seen =
        marks_seen[marks_seen.contains(stack.frames.front()) ? std::optional(stack.frames.front())
                                                             : std::nullopt];
    double seen_seconds = 0;
    for (const auto& [number, seconds] : seen) seen_seconds += seconds;
    for (const auto& [number, seconds] : seen)
      add(index, {watch.mark(number).open, mark.is_paused}, seconds / seen_seconds);
  }
  return found;
}

void report_regions(const regions::Recorded& recorded, const std::map<std::string, RegionStacks>& stacks,
                    const SampleLog& log, const RowDivider& divider, Profile& profile) {
  RegionNotes notes(recorded);
  const RegionStacks unsampled;
  for (const auto& [id, region] : recorded.regions) {
    std::vector<Calls> processes;
    for (const auto& [process, calls] : region.by_process) processes.push_back(calls);
    const Calls calls = sum_of_processes(processes);
    notes.add(region, calls);
    if (calls.finished + calls.unfinished == 0) continue;
    const RegionStacks& its_stacks = stacks.contains(region.name) ? stacks.at(region.name) : unsampled;
    profile.regions.push_back(RegionReport(calls, its_stacks, log, divider).describe(region.name, profile));
  }
  std::ranges::sort(profile.regions, std::greater{}, [](const Region& region) { return region.row.seconds; });
  std::ranges::move(notes.sentences(), std::back_inserter(profile.notes));
}

}  // namespace rafter::profile
