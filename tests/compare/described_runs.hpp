#pragma once

#include "model/placement.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::samples {

inline Loop loop_at(const std::string& function, int line, const LoopRates& rates) {
  Loop loop = sample_loop(function, rates);
  loop.place.line = line;
  loop.address += 16 * line;
  return loop;
}

// All that it loads and stores comes from DRAM, and was traced.
inline Loop streaming(Loop loop) {
  const LevelTraffic all{loop.work->core_bytes(), loop.work->store_bytes};
  loop.traffic = {{{Level::l2, all}, {Level::l3, all}, {Level::dram, all}}, 1};
  return loop;
}

inline Loop cached(Loop loop) {
  loop.traffic = {{{Level::l2, {}}, {Level::l3, {}}, {Level::dram, {}}}, 1};
  return loop;
}

// At the DRAM roof, and at the compute roof.
inline Loop triad_loop() {
  return streaming(loop_at("triad", 10, {.gflops = 1.5, .load_gbytes_per_s = 12, .store_gbytes_per_s = 6}));
}
inline Loop product_loop() {
  return cached(loop_at("product", 30, {.gflops = 48, .load_gbytes_per_s = 60, .instructions_per_ns = 9}));
}

inline Loop with_work_times(Loop loop, double factor) {
  loop.work = loop.work->scaled(factor);
  return loop;
}

inline Profile exact_run(std::vector<Loop> loops) {
  Profile profile = profile_of(std::move(loops));
  profile.mode = RunMode::exact;
  profile.total.threads = 1;
  profile.machine.features = {"avx2", "fma"};
  profile.caches = {{Level::l1, 32 << 10}, {Level::l2, 512 << 10}, {Level::l3, 16 << 20}};
  model::place_loops(profile);
  return profile;
}

}  // namespace rafter::samples
