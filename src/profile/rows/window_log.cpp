#include "profile/rows/window_log.hpp"

namespace rafter::profile {

void UnitProgress::add(const UnitProgress& other, double share) {
  counted += share * other.counted;
  markers += share * other.markers;
  with_marker += share * other.with_marker;
  native += share * other.native;
  doubt += share * other.doubt;
}

void Cycle::add(const Cycle& other) {
  for (const auto& [unit, its_progress] : other.progress) {
    for (const Measure measure : measures) progress[unit][measure].add(its_progress[measure]);
  }
  for (const auto& [key, its_seconds] : other.seconds) seconds[key] += its_seconds;
  pairs += other.pairs;
}

void FunctionTotals::add(const FunctionTotals& other) {
  block_runs.resize(other.block_runs.size());
  for (size_t block = 0; block < block_runs.size(); ++block) block_runs[block] += other.block_runs[block];
  for (const auto& [instruction, work] : other.varying_work) varying_work[instruction].add(work);
  added_seconds += other.added_seconds;
}

void WindowLog::add(Cycle cycle) {
  if (!cycles_.empty() && cycles_.back().pairs < pairs_per_cycle_) return cycles_.back().add(cycle);
  cycles_.push_back(std::move(cycle));

  constexpr size_t most_cycles = 512, most_entries = 250'000;
  size_t entries = 0;
  for (const Cycle& kept : cycles_) entries += kept.progress.size() + kept.seconds.size();
  if (cycles_.size() <= most_cycles && entries <= most_entries) return;
  std::vector<Cycle> merged;
  for (size_t i = 0; i < cycles_.size(); ++i) {
    if (i % 2 == 0) merged.push_back(std::move(cycles_[i]));
    if (i % 2 == 1) merged.back().add(std::exchange(cycles_[i], {}));
  }
  cycles_ = std::move(merged);
  pairs_per_cycle_ = cycles_.front().pairs;
}

double WindowLog::stretch_of(const Function* function, const Function* other) const {
  if (function == other) return 1;
  std::array<double, 2> all{}, together{};
  for (const Cycle& cycle : cycles_) {
    const auto counted = [&](const Function* either) {
      const auto found = cycle.progress.find({either});
      return found == cycle.progress.end() ? 0 : found->second[in_instructions].counted;
    };
    const std::array both{counted(function), counted(other)};
    for (size_t i = 0; i < both.size(); ++i) {
      all[i] += both[i];
      if (both[1 - i] > 0) together[i] += both[i];
    }
  }
  return together[0] > 0 ? all[0] / together[0] * together[1] / all[1] : 1;
}

}  // namespace rafter::profile
