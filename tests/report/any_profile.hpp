#pragma once

#include <rapidcheck.h>

#include <cmath>

#include "model/placement.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::samples {

// A placed profile whose names hold any bytes and whose figures span many decades. Call inside a property.
inline Profile any_profile() {
  const auto between = [](int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
  };
  const auto any_rate = [&] { return between(0, 6) == 0 ? 0 : std::pow(10, between(-50, 40) / 10.0); };
  const auto any_name = [&] {
    return *rc::gen::string<std::string>() + (between(0, 1) == 0 ? "行列行列行列" : "<&>");
  };

  std::vector<Loop> loops(between(0, 12));
  for (Loop& loop : loops) {
    loop = sample_loop(any_name(), {.gflops = any_rate(),
                                    .load_gbytes_per_s = any_rate(),
                                    .instructions_per_ns = any_rate(),
                                    .seconds = any_rate(),
                                    .concurrency = between(10, 2560) / 10.0});
    loop.place.file = any_name();
    loop.module = any_name();
    loop.callers = {{{any_name(), any_name(), 1}, 1}};
    loop.callees = {{any_name(), 1}};
    const auto any_bytes = [&] { return static_cast<uint64_t>(1e9 * any_rate()); };
    if (between(0, 1) == 0) {
      loop.traffic.emplace();
      for (const Level level : {Level::l2, Level::l3, Level::dram})
        loop.traffic->levels[level] = {any_bytes(), any_bytes(), any_bytes()};
    } else {
      loop.no_traffic_reason = any_name();
    }
    if (between(0, 5) == 0) loop.no_rate_reason = any_name();
  }
  Profile profile = profile_of(std::move(loops));
  profile.command = {any_name(), any_name()};
  profile.machine.name = any_name();
  profile.notes = {any_name()};
  model::place_loops(profile);
  return profile;
}

}  // namespace rafter::samples
