#include "profile/rows/row_evidence.hpp"

#include "profile/rows/inner_loops.hpp"

namespace rafter::profile {
namespace {

std::optional<ThreadSpread> thread_spread_of(const RowMoments& timeline, double thread_seconds) {
  std::map<pid_t, double> threads;
  double kept_seconds = 0;  // of a long run, only stretches are kept
  for (const SampleLog::Moment& moment : timeline.moments) {
    threads[moment.thread] += moment.seconds;
    kept_seconds += moment.seconds;
  }
  if (kept_seconds <= 0) return std::nullopt;
  const auto [least, greatest] =
      std::ranges::minmax_element(threads, {}, [](const auto& thread) { return thread.second; });
  const double scale = std::max(thread_seconds, 0.0) / kept_seconds;
  return ThreadSpread{static_cast<int>(threads.size()), least->second * scale, greatest->second * scale};
}

std::optional<double> remote_share_of(const SampleLog& log, std::span<const size_t> stacks) {
  PageCount pages;
  for (const size_t stack : stacks) pages.add(log.stacks()[stack].pages);
  constexpr uint64_t fewest_pages = 20;
  if (pages.located < fewest_pages) return std::nullopt;
  return static_cast<double>(pages.remote) / static_cast<double>(pages.located);
}

}  // namespace

RowEvidence::RowEvidence(TimedCode& code, std::span<const Charge> charges) : code_(code), charges_(charges) {
  const auto machine_loop = [](const Frame& frame) {
    return std::pair(frame.function,
                     frame.is_in_loop() ? frame.function->loop_of(frame.instruction) : no_index);
  };
  std::map<std::pair<const Function*, int>, RowId> rows;
  for (size_t stack = 0; stack < charges.size(); ++stack) {
    if (charges[stack].kind == Charge::Kind::row)
      rows[machine_loop(code.rows.frames_of(stack)[charges[stack].frame])] = charges[stack].row;
  }
  // A fault is the row's that its instruction is in, or else that of the nearest loop that calls it.
  for (const auto& [stack, faults] : code.log.fault_stacks()) {
    const std::vector<Frame> frames = code.functions.frames_at(stack.frames, FunctionIndex::Which::decoded);
    for (const Frame& frame : frames) {
      const auto row = frame.function ? rows.find(machine_loop(frame)) : rows.end();
      if (row != rows.end() && (frame.is_in_loop() || &frame == frames.data())) {
        page_faults_[row->second] += faults;
        break;
      }
      if (frame.is_in_loop()) break;
    }
  }
}

void RowEvidence::add_to(Loop& loop, RowId row, std::span<const size_t> stacks,
                         const RowMoments& timeline) const {
  if (loop.kind == RowKind::loop) loop.inner_loops = inner_loops_of(code_, stacks, charges_);
  loop.thread_spread = thread_spread_of(timeline, loop.thread_seconds);
  if (page_faults_.contains(row)) loop.page_faults = page_faults_.at(row);
  loop.remote_share = remote_share_of(code_.log, stacks);
}

}  // namespace rafter::profile
