#include "profile/windows/hot_code.hpp"

#include "base/timing.hpp"
#include "profile/rows/runtimes.hpp"

namespace rafter::profile {

// The newest first, since they show what runs now.
void HotCode::work_until(double deadline_seconds) {
  for (; !pending_.empty() && now_seconds() < deadline_seconds; pending_.pop_back())
    consider(*pending_.back().first, pending_.back().second);
}

// Up to the nearest calling loop: it may be the row, and it may hold the marker.
void HotCode::consider(const Stack& stack, double seconds) {
  if (is_in_mpi(functions_.frames_at(stack.frames, FunctionIndex::Which::decoded))) return;
  std::vector<Frame> frames;
  bool has_calling_loop = false;
  for (const CodeAddress& place : stack.frames) {
    if (has_calling_loop || !has_earned_copy(place, seconds)) break;
    frames.push_back(functions_.frames_at({&place, 1}).front());
    has_calling_loop = frames.size() > 1 && frames.back().is_in_loop();
  }
  if (is_in_mpi(frames) || is_waiting_in_openmp(frames)) return;
  if (!has_calling_loop && !frames.empty()) frames.resize(1);
  for (const Frame& frame : frames) {
    if (frame.function) detours_.add(*frame.function);
  }
  if (const auto loop = std::ranges::find_if(frames, &Frame::is_in_loop); loop != frames.end())
    add_callees(*loop);
}

// A loop that waits for memory may do all of its arithmetic in a callee that never gets a sample.
void HotCode::add_callees(const Frame& in_loop) {
  constexpr size_t most_calls = 16, most_bytes = 1024;
  const Function& function = *in_loop.function;
  int loop = function.loop_of(in_loop.instruction);
  if (function.loops[loop].parent != no_index) loop = function.loops[loop].parent;
  if (!loops_with_callees_added_.emplace(&function, loop).second || language_interpreted_by(*function.module))
    return;
  std::set<uint64_t> targets;
  for (const int block : function.loops[loop].blocks) {
    if (function.last_of(block).flow == Flow::call) targets.insert(function.last_of(block).target);
  }
  if (targets.size() > most_calls) return;
  for (const uint64_t target : targets) {
    const auto extent = function.module->extent_at(target);
    if (target == 0 || !extent || extent->range.size() > most_bytes) continue;
    if (const Function* callee = functions_.at({function.module, target})) detours_.add(*callee);
  }
}

// It has had a second sample, and has run for a good part of the time that copying it will take.
bool HotCode::has_earned_copy(CodeAddress place, double seconds) {
  const auto extent = place.module ? place.module->extent_at(place.address) : std::nullopt;
  if (!extent) return false;
  constexpr double seconds_per_byte = 0.3e-6;
  constexpr uint64_t longest_function_bytes = 32 << 10;  // an extent without symbols may hold many
  double& total = seconds_by_function_[{place.module, extent->range.begin}];
  const double earlier = std::exchange(total, total + seconds);
  return earlier >
         seconds_per_byte * static_cast<double>(std::min(extent->range.size(), longest_function_bytes));
}

}  // namespace rafter::profile
