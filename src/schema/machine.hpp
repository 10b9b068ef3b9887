#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/quantities.hpp"

namespace rafter {

enum class ComputeKind {
  chain,    // one dependent chain of scalar adds
  scalar,   // independent scalar adds and multiplies
  add,      // SIMD without FMA: independent adds and multiplies
  fma,      // at each vector width
  fma_add,  // FMAs with adds beside them, for cores that have separate adders
};

struct ComputeRoof {
  Precision precision = Precision::fp64;
  ComputeKind kind = ComputeKind::fma;
  int vector_bits = 0;  // the element's own width for scalar code
  int threads = 1;
  double gflops = 0;
  double spread = 0;
  std::optional<double> flops_per_cycle;  // of one core
};

// The `_nt` patterns store non-temporally. `load_no_prefetch` visits lines in an order no prefetcher follows.
enum class Pattern {
  load,
  store,
  update,
  copy,
  scale,
  add,
  triad,
  store_nt,
  copy_nt,
  scale_nt,
  add_nt,
  triad_nt,
  load_no_prefetch,
  load_remote,
};

struct MemoryRoof {
  Level level = Level::dram;
  Pattern pattern = Pattern::load;
  int threads = 1;
  double gbytes_per_s = 0;       // the level's traffic, write-allocate included
  double core_gbytes_per_s = 0;  // what the loads and stores move, as STREAM counts
  double spread = 0;
};

struct MemoryLevel {
  Level level = Level::dram;
  std::optional<uint64_t> reported_bytes;  // of one instance, as the system states it
  std::optional<uint64_t> usable_bytes;    // of one instance, found by a sweep
  int sharing_threads = 1;                 // granted threads that share one instance
  std::optional<double> latency_ns;
};

struct Machine {
  std::string name;
  int threads = 1;                  // granted to this process
  std::optional<double> clock_ghz;  // measured under load
  std::vector<MemoryLevel> levels;
  std::vector<ComputeRoof> compute;
  std::vector<MemoryRoof> memory;
};

}  // namespace rafter
