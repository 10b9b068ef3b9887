#include "profile/rows/row_report.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "profile/rows/footprint.hpp"
#include "profile/rows/wall_time.hpp"

namespace rafter::profile {
namespace {

// With fewer samples, the time is not known to within a quarter.
constexpr uint64_t fewest_samples_for_rate = 20;
constexpr size_t most_listed_rows = 200;

struct Tally {
  uint64_t samples = 0;
  double seconds = 0;
  std::vector<size_t> stacks;
  std::optional<std::string> why_not_counted;
  RowMoments timeline;
  FootprintEstimate footprint;
};

SourcePlace place_from(const SourceFrame& frame, const Function& function) {
  return {frame.function.empty() ? function.name : std::string(frame.function), std::string(frame.file),
          frame.line};
}

SourcePlace place_at(const Function& function, uint64_t address) {
  const InlineStack frames = user_frames(*function.module, address);
  return frames.empty() ? SourcePlace{function.name} : place_from(frames.back(), function);
}

template <class Key>
std::vector<std::pair<Key, double>> largest(const std::map<Key, double>& seconds) {
  constexpr size_t most = 8;
  std::vector<std::pair<Key, double>> sorted(seconds.begin(), seconds.end());
  std::ranges::sort(sorted, std::greater{}, &std::pair<Key, double>::second);
  sorted.resize(std::min(sorted.size(), most));
  return sorted;
}

class RowReport {
 public:
  RowReport(TimedCode& code, CountedCode* counted, Profile& profile)
      : code_(code),
        counted_(counted),
        profile_(profile),
        work_(counted ? counted->work_by_row() : std::map<RowId, Work>{}) {}

  void write(double unsampled_seconds) {
    uncounted_seconds_ = unsampled_seconds;
    tally_stacks();
    const std::vector<RowId> listed = choose_listed_rows();
    gather_details();
    double covered_seconds = minor_seconds_;
    for (const RowId row : listed) {
      const Loop& loop = profile_.loops.emplace_back(describe(row));
      if (loop.work) covered_seconds += loop.thread_seconds;
    }
    std::ranges::sort(profile_.loops, std::greater{}, &Loop::seconds);

    Work total, minor;
    for (const auto& [row, work] : work_) {
      total.add(work);
      if (!tallies_.contains(row) || tallies_.at(row).why_not_counted) minor.add(work);
    }
    if (waiting_seconds_ > 0) profile_.other.push_back({OtherKind::openmp_wait, waiting_seconds_});
    if (uncounted_seconds_ > 0) profile_.other.push_back({OtherKind::uncounted, uncounted_seconds_});
    if (!counted_) return;
    if (minor.instructions != 0) profile_.other.push_back({OtherKind::minor, minor_seconds_, minor});
    profile_.total.work = total;
    const double working_seconds = code_.log.seconds() + unsampled_seconds - waiting_seconds_;
    profile_.total.coverage = working_seconds > 0 ? std::min(covered_seconds / working_seconds, 1.0) : 0;
  }

 private:
  std::optional<std::string> why_not_counted(const Function& function) const {
    if (!counted_) return profile_.total.no_counts_reason;
    const auto reason = counted_->why_not_counted(function);
    return reason ? std::optional("it was not counted, because " + *reason) : std::nullopt;
  }

  void tally_stacks() {
    const auto is_counted = [&](const Function& function) {
      return !counted_ || !counted_->why_not_counted(function);
    };
    for (size_t stack = 0; stack < code_.log.stacks().size(); ++stack) {
      const SampleLog::StackTotal& total = code_.log.stacks()[stack];
      const Charge& charge = charges_.emplace_back(code_.rows.charge(stack, is_counted));
      if (charge.kind != Charge::Kind::row) {
        (charge.kind == Charge::Kind::openmp_wait ? waiting_seconds_ : uncounted_seconds_) += total.seconds;
        continue;
      }
      Tally& tally = tallies_[charge.row];
      tally.samples += total.samples;
      tally.seconds += total.seconds;
      tally.stacks.push_back(stack);
      if (!tally.why_not_counted)
        tally.why_not_counted = why_not_counted(*code_.rows.frames_of(stack)[charge.frame].function);
    }
  }

  // Leaves tallies for those rows only.
  std::vector<RowId> choose_listed_rows() {
    std::vector<RowId> rows;
    for (const auto& [row, tally] : tallies_) rows.push_back(row);
    std::ranges::sort(rows, std::greater{}, [&](RowId row) { return tallies_.at(row).seconds; });
    while (!rows.empty()) {
      const Tally& last = tallies_.at(rows.back());
      constexpr uint64_t fewest_samples = 3;
      const bool is_notable =
          last.seconds >= least_listed_share * code_.log.seconds() && last.samples >= fewest_samples;
      if (is_notable && rows.size() <= most_listed_rows) break;
      (last.why_not_counted ? uncounted_seconds_ : minor_seconds_) += last.seconds;
      tallies_.erase(rows.back());
      rows.pop_back();
    }
    return rows;
  }

  void gather_details() {
    divide_moments(code_.log.moments(), [&](const SampleLog::Moment& moment) {
      const auto tally = tallies_.find(charges_[moment.stack].row);
      return tally == tallies_.end() ? nullptr : &tally->second.timeline;
    });
    if (!counted_) return;
    for (const SampleLog::RegisterSample& sample : code_.log.register_samples()) {
      const auto tally = tallies_.find(charges_[sample.stack].row);
      if (tally != tallies_.end())
        tally->second.footprint.add(code_.rows.frames_of(sample.stack).front(), sample);
    }
  }

  Loop describe(RowId id) {
    const Tally& tally = tallies_.at(id);
    const Row row = code_.rows.rows()[id];
    const Function& function = *row.function;
    Loop loop{.kind = row.kind,
              .module = function.module->path(),
              .address = row.nest.address,
              .samples = tally.samples};
    loop.id = fmt::format("{}+{:#x}{}", std::filesystem::path(loop.module).filename().string(), loop.address,
                          row.kind == RowKind::function ? "f" : "");
    loop.place = row.nest.source.empty() ? place_at(function, loop.address)
                                         : place_from(row.nest.source.back(), function);
    if (row.kind == RowKind::function) loop.place.function = function.name;
    if (row.nest.last_line != 0) loop.last_line = row.nest.last_line;
    loop.thread_seconds = tally.seconds;
    loop.seconds = tally.seconds / estimate_concurrency(tally.timeline);
    add_callers_and_callees(tally, row, loop);
    loop.no_rate_reason = tally.why_not_counted;
    if (tally.why_not_counted) return loop;
    loop.work = work_[id];
    loop.footprint = tally.footprint.result(
        tally.seconds / static_cast<double>(std::max<uint64_t>(loop.work->instructions, 1)));
    loop.no_rate_reason = doubt_about(tally, *loop.work);
    return loop;
  }

  std::optional<std::string> doubt_about(const Tally& tally, const Work& work) {
    if (work.instructions == 0) return "it did not run in the second run";
    std::map<std::string, double> doubts;
    double doubtful_seconds = 0;
    for (const size_t stack : tally.stacks) {
      if (const auto doubt = counted_->doubt_about(stack)) {
        doubts[*doubt] += code_.log.stacks()[stack].seconds;
        doubtful_seconds += code_.log.stacks()[stack].seconds;
      }
    }
    if (doubtful_seconds > 0.1 * tally.seconds) return largest(doubts).front().first;
    if (tally.samples < fewest_samples_for_rate || tally.timeline.moments.empty())
      return "it ran too briefly to be timed well";
    return std::nullopt;
  }

  void add_callers_and_callees(const Tally& tally, const Row& row, Loop& loop) {
    std::map<std::string, double> callees;
    std::map<std::tuple<std::string, std::optional<std::string>, std::optional<int>>, double> callers;
    for (const size_t stack : tally.stacks) {
      const double seconds = code_.log.stacks()[stack].seconds;
      const std::vector<Frame>& frames = code_.rows.frames_of(stack);
      const size_t depth = charges_[stack].frame;
      if (depth > 0 && frames[depth - 1].function) callees[frames[depth - 1].function->name] += seconds;
      if (const auto caller = caller_of(std::span(frames).subspan(depth), row))
        callers[{caller->function, caller->file, caller->line}] += seconds;
    }
    for (const auto& [name, seconds] : largest(callees)) loop.callees.push_back({name, seconds});
    for (const auto& [place, seconds] : largest(callers)) {
      loop.callers.push_back({std::make_from_tuple<SourcePlace>(place), seconds / tally.seconds});
    }
  }

  static std::optional<SourcePlace> caller_of(std::span<const Frame> frames, const Row& row) {
    if (const size_t depth = row.nest.source.size(); depth > 0) {
      const InlineStack inlined = user_frames(*frames[0].place.module, frames[0].place.address);
      const auto own = std::ranges::find(inlined, row.nest.source.back().function, &SourceFrame::function);
      if (own != inlined.end() && own != inlined.begin())
        return place_from(*std::prev(own), *frames[0].function);
    }
    if (frames.size() < 2 || !frames[1].function) return std::nullopt;
    // What starts `main`, a thread or a parallel region is of no interest.
    const Function& caller = *frames[1].function;
    const bool is_startup = is_c_library(*caller.module) && !is_c_library(*frames[0].place.module);
    if (is_startup || is_openmp_runtime(caller)) return std::nullopt;
    return place_at(caller, frames[1].place.address);
  }

  TimedCode& code_;
  CountedCode* counted_;
  Profile& profile_;
  std::map<RowId, Work> work_;
  std::vector<Charge> charges_;  // for each stack
  std::map<RowId, Tally> tallies_;
  double waiting_seconds_ = 0;
  double uncounted_seconds_ = 0;
  double minor_seconds_ = 0;
};

}  // namespace

void report_rows(TimedCode& code, CountedCode* counted, double unsampled_seconds, Profile& profile) {
  RowReport(code, counted, profile).write(unsampled_seconds);
}

}  // namespace rafter::profile
