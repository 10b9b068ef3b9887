#include "profile/traffic/burst_schedule.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace rafter::profile {
namespace {

// The burst takes the budget of the first 7.5 s.
TEST(BurstSchedule, LooksAgainAfterAnEarlyBurstHasSpentTheBudget) {
  using namespace std::chrono_literals;
  TrafficLog log;
  log.caches = {{.bytes = 32 << 10, .ways = 8}};
  BurstSchedule schedule(BurstPace::light);
  schedule.note_sample({});
  const Burst burst(log, cachesim::Start::unknown, 0);
  std::this_thread::sleep_for(500ms);
  schedule.note_end(burst);
  EXPECT_FALSE(schedule.is_due());
  std::this_thread::sleep_for(2100ms);
  EXPECT_TRUE(schedule.is_due());
}

}  // namespace
}  // namespace rafter::profile
