#include "profile/rows/wall_time.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace rafter::profile {
namespace {

// The thread that a CPU is running in the row at some time, or 0 while it runs other code.
using Schedule = std::function<pid_t(int cpu, double time_seconds)>;

// Samples each CPU for 4 s at its own pace, a little unevenly, as the timers do.
double concurrency_of(int cpus, const Schedule& thread_in_row, bool others_sleep = false) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share;
  std::vector<SampleLog::Moment> moments;
  for (int cpu = 0; cpu < cpus; ++cpu) {
    const double period_seconds = (1 + 0.01 * (cpu % 7)) / 1009;
    const double phase = share(random);
    for (int tick = 0; tick * period_seconds < 4; ++tick) {
      const double time = (tick + phase + 0.2 * share(random)) * period_seconds;
      const pid_t thread = thread_in_row(cpu, time);
      if (thread != 0 || !others_sleep)
        moments.push_back({time, static_cast<float>(period_seconds), 0, thread, static_cast<uint32_t>(cpu)});
    }
  }
  std::ranges::sort(moments, {}, &SampleLog::Moment::time_seconds);
  RowMoments row;
  divide_moments({moments.begin(), moments.end()},
                 [&](const SampleLog::Moment& moment) { return moment.thread != 0 ? &row : nullptr; });
  return estimate_concurrency(row);
}

double phase_of(double time_seconds, double cycle_seconds) {
  return std::fmod(time_seconds / cycle_seconds, 1);
}

}  // namespace

TEST(Concurrency, OfThreadsThatEnterTogetherIsTheirNumber) {
  for (const int threads : {2, 16}) {
    for (const double cycle_seconds : {47e-6, 1.3e-3, 0.021, 0.7}) {
      for (const double share : {0.1, 0.5, 0.9}) {
        const auto together = [&](int cpu, double time) {
          return phase_of(time, cycle_seconds) < share ? cpu + 1 : 0;
        };
        EXPECT_NEAR(concurrency_of(threads, together), threads, 0.04 * threads)
            << cycle_seconds << " s, share " << share;
      }
    }
  }
}

TEST(Concurrency, OfUnevenThreadsFollowsTheSlowest) {
  for (const double cycle_seconds : {47e-6, 0.11}) {
    const auto uneven = [&](int cpu, double time) {
      return phase_of(time, cycle_seconds) < 0.8 / (cpu + 1) ? cpu + 1 : 0;
    };
    EXPECT_NEAR(concurrency_of(2, uneven), 1.5, 0.06) << cycle_seconds << " s";
  }
}

TEST(Concurrency, OfThreadsThatTakeTurnsIsOne) {
  const auto in_turn = [](int cpu, double time) {
    return static_cast<int>(4 * phase_of(time, 0.37)) == cpu ? cpu + 1 : 0;
  };
  EXPECT_NEAR(concurrency_of(4, in_turn), 1, 0.04);
}

TEST(Concurrency, OfThreadsThatTakeShortTurnsIsNearOne) {
  const auto turns_of = [](double turn_seconds) {
    return [=](int cpu, double time) {
      return static_cast<int>(2 * phase_of(time, 2 * turn_seconds)) == cpu ? cpu + 1 : 0;
    };
  };
  EXPECT_NEAR(concurrency_of(2, turns_of(410e-6)), 1, 0.1);
  EXPECT_NEAR(concurrency_of(2, turns_of(3.1e-3), true), 1, 0.1);
}

TEST(Concurrency, OfMoreThreadsThanCpusIsTheNumberOfCpus) {
  const auto sharing = [](int cpu, double time) {
    return 10 * cpu + 1 + static_cast<int>(3 * phase_of(time, 0.009));
  };
  EXPECT_NEAR(concurrency_of(2, sharing), 2, 0.02);
}

TEST(Concurrency, OfOneThreadThatMovesIsOne) {
  const auto moving = [](int cpu, double time) {
    return static_cast<int>(2 * phase_of(time, 0.003)) == cpu ? 7 : 0;
  };
  EXPECT_DOUBLE_EQ(concurrency_of(2, moving), 1);
}

}  // namespace rafter::profile
