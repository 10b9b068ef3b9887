#pragma once

#include <string>

#include "schema/profile.hpp"

namespace rafter::samples {

// Round figures, so that shares can be checked by hand. On one thread at 3 GHz: 48 GFLOP/s in fp64 and 96 in
// fp32, and loads of 192, 96, 72 and 20 GB/s. Two threads double all but DRAM, which gains a half.
Machine sample_machine();

inline constexpr uint64_t large = 256 << 20;  // bytes, which no cache of that machine holds
inline constexpr FlopClass scalar{Precision::fp64, 64};

struct LoopRates {
  double gflops = 0;
  FlopClass flop_class{Precision::fp64, 256};
  double fma_share = 1;
  double load_gbytes_per_s = 0;
  double store_gbytes_per_s = 0;
  double instructions_per_ns = 1;
  std::optional<uint64_t> footprint_bytes;
  double seconds = 1;
  double concurrency = 1;
};

Loop sample_loop(const std::string& function, const LoopRates& rates);

// With totals, on the sample machine, and not yet placed.
Profile profile_of(std::vector<Loop> loops);

// A triad, a matrix product, a strided sum and an uncounted row, with every optional field in use.
Profile sample_profile();

// The same with traffic and findings, placed by hand: the triad at the DRAM roof, the product at the compute
// roof and the sum far below DRAM's, whose traffic is in doubt.
Profile traced_profile();

// Its three counted rows over and over as "kernel_1" and so on, ever shorter and at varied rates.
Profile crowded_profile(int rows);

}  // namespace rafter::samples
