#include "profile/windows/hot_code.hpp"

#include "base/timing.hpp"
#include "profile/rows/runtimes.hpp"

namespace rafter::profile {

// The newest first, since they show what runs now.
void HotCode::work_until(double deadline_seconds) {
  for (; !pending_.empty() && now_seconds() < deadline_seconds; pending_.pop_back()) {
    const std::vector<Frame> frames = functions_.frames_at(pending_.back()->frames);
    if (!frames.front().function || is_in_mpi(frames) || is_waiting_in_openmp(frames)) continue;
    // Up to the nearest calling loop: it may be the row, and it may hold the marker.
    const auto loop = std::find_if(frames.begin() + 1, frames.end(), std::mem_fn(&Frame::is_in_loop));
    for (const Frame& frame :
         std::ranges::subrange(frames.begin(), loop == frames.end() ? frames.begin() + 1 : loop + 1)) {
      if (frame.function) detours_.add(*frame.function);
    }
  }
}

}  // namespace rafter::profile
