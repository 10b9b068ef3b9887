#include "profile/windows/ledger.hpp"

#include <cmath>

namespace rafter::profile {

void Ledger::add(const Sample& sample, uint32_t stack, std::span<const Frame> frames, Watch watch) {
  current_.cycle.seconds[{stack, watch}] += sample.seconds;
  if (watch == Watch::counted) times_.add(frames, sample.seconds);
  if (watch != Watch::marked) return;
  for (auto& [place, reader] : readers_) reader.add(sample, frames);
}

std::vector<const x86::Detour*> Ledger::end_counted_window() {
  const WindowRuns runs = take_runs(detours_, unread_);
  settle(runs);
  add_to_totals(runs);
  current_.markers = chooser_.choose(runs, times_, sample_seconds_);
  counted_seconds_ = std::exchange(times_, {}).seconds;

  std::vector<const x86::Detour*> probes;
  for (const auto& [unit, marker] : current_.markers) {
    const auto marker_runs = static_cast<double>(runs.at(marker.function).totals.block_runs[marker.block]);
    if (!current_.counted_runs.emplace(marker.place(), marker_runs).second) continue;
    if (marker.induction) {
      readers_.emplace(marker.place(), marker);
    } else if (const DetourSet::Probe* probe = detours_.probe_in(*marker.function, marker.block)) {
      probes_[marker.place()] = probe->counter;
      probes.push_back(&probe->detour);
    }
  }
  return probes;
}

void Ledger::add_to_totals(const WindowRuns& runs) {
  added_seconds_ = 0;
  for (const auto& [function, its_runs] : runs) {
    log_.totals[function].add(its_runs.totals);
    added_seconds_ += its_runs.totals.added_seconds;
    for (const auto& [loop, progress] : its_runs.progress_by_loop)
      current_.cycle.progress[{function, loop}].counted += progress;
  }
}

void Ledger::end_native_window() {
  unread_.slots.resize(detours_.slots());
  for (const auto& [place, counter] : std::exchange(probes_, {}))
    current_.native_runs[place] = static_cast<double>(std::exchange(unread_.slots[counter.slot], 0));
  for (const auto& [place, reader] : std::exchange(readers_, {})) {
    if (const auto runs = reader.block_runs()) current_.native_runs[place] = *runs;
  }
  settle({});
  previous_ = std::exchange(current_, {});
}

void Ledger::close() { settle({}); }

// A unit's progress for each run of its marker is taken from the counted windows on both sides.
void Ledger::settle(const WindowRuns& next) {
  if (!previous_) return;
  for (const auto& [unit, marker] : previous_->markers) {
    const auto native_runs = previous_->native_runs.find(marker.place());
    if (native_runs == previous_->native_runs.end()) continue;
    UnitProgress& progress = previous_->cycle.progress[unit];
    const double runs_before = previous_->counted_runs.at(marker.place());
    const auto markers_function = next.find(marker.function), units_function = next.find(unit.function);
    const double runs_after =
        markers_function == next.end()
            ? 0
            : static_cast<double>(markers_function->second.totals.block_runs[marker.block]);
    const double after =
        units_function != next.end() && units_function->second.progress_by_loop.contains(unit.loop)
            ? units_function->second.progress_by_loop.at(unit.loop)
            : 0;

    // Whole runs stand for a window that also holds parts of two, which makes a small count seem smaller.
    const double runs = runs_before + runs_after;
    const double per_run = (progress.counted + after) / (runs + 1 / (3 * runs));
    constexpr double one_sided_wobble = 0.1;
    const double wobble = runs_after == 0
                              ? one_sided_wobble + 1 / runs_before
                              : std::abs(progress.counted / runs_before - after / runs_after) / per_run;
    progress.with_marker = progress.counted;
    progress.native = native_runs->second * per_run;
    progress.doubt = progress.native * std::min(wobble, 1.0);
  }
  log_.add(std::exchange(previous_, std::nullopt)->cycle);
}

}  // namespace rafter::profile
