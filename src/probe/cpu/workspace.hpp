#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "probe/cpu/memory_tasks.hpp"
#include "probe/cpu/sampling.hpp"
#include "schema/machine.hpp"

namespace rafter::probe {

// One way to measure a memory roof.
struct MemoryExperiment {
  Experiment experiment;         // its work is in core bytes
  double traffic_per_core_byte;  // above 1 where stores allocate their lines
  uint64_t working_set_bytes;
};

// Each thread's buffers for a set of memory roofs, placed on the right NUMA nodes.
class Workspace {
 public:
  // The buffers for DRAM shrink until all fit `spare_bytes`. The CPUs must outlive this object.
  Workspace(Team& team, std::span<const Cpu> cpus, std::span<const MemoryRoof> roofs, uint64_t spare_bytes);

  // For one of those roofs; valid as long as this object. None if it cannot be measured: see `why_not`.
  std::vector<MemoryExperiment> experiments_for(const MemoryRoof& roof);

  // A clause that says why a roof cannot be measured, or null if it can.
  const char* why_not(const MemoryRoof& roof) const;

 private:
  // A thread has one buffer for each.
  enum Use { for_caches, for_dram, for_remote_dram, uses };
  static Use use_of(const MemoryRoof& roof);

  std::vector<size_t> bytes_of_threads(const MemoryRoof& roof) const;
  MemoryExperiment stream_experiment(const MemoryRoof& roof, const StreamKernel& kernel);
  MemoryExperiment scattered_experiment(const MemoryRoof& roof);

  std::span<const Cpu> cpus_;
  MemoryKernels kernels_ = memory_kernels();
  std::vector<std::array<LongBuffer, uses>> buffers_;
  bool remote_is_bound_ = true;
};

}  // namespace rafter::probe
