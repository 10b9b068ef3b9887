#include <algorithm>

#include "base/files.hpp"
#include "frame/benchmark.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr double limit_mbytes = 200;

// The kernel's own high-water mark for one process. That of rusage would include the profiled program.
double peak_mbytes_so_far(pid_t id) {
  const std::string status = try_read_file("/proc/" + std::to_string(id) + "/status").value_or("");
  const std::string label = "VmHWM:";
  const size_t position = status.find(label);
  return position == std::string::npos ? 0 : std::stod(status.substr(position + label.size())) * 1024 / 1e6;
}

double peak_mbytes(const support::Command& command) {
  support::Process rafter(command);
  double mbytes = 0;
  // The mark vanishes with the process, so a peak in its last 2 ms would be missed.
  while (!rafter.ends_within(0.002)) mbytes = std::max(mbytes, peak_mbytes_so_far(rafter.id()));
  const support::Outcome outcome = rafter.wait();
  if (outcome.status != 0 || mbytes == 0) throw std::runtime_error("rafter failed: " + outcome.errors);
  return mbytes;
}

void measure_own_memory(const Record& record) {
  // Measuring the roofs takes buffers far larger than the caches, once per machine. It is not part of this
  // figure.
  support::run_checked({RAFTER_COMMAND, "machine"});
  const auto add = [&](const Workload& workload, const std::string& suffix) {
    for (const support::Command& mode : {support::Command{}, support::Command{"--exact"}})
      record({.case_name = workload.name + suffix + (mode.empty() ? "" : ", --exact"),
              .threads = workload.threads,
              .peer = "the limit",
              .unit = "MB",
              .measured = compare(peak_mbytes(rafter_run(workload, mode)), limit_mbytes),
              .goal = Goal::at_most(1)});
  };
  add(numpy_product(), "");
  // The two together show whether it grows with the length of the run.
  add(openmp_loops(2, 1), ", short run");
  add(openmp_loops(2, 10), ", 10 x longer");
}

const Registration own_memory_benchmark("memory", "the peak memory of the rafter process itself",
                                        measure_own_memory);

}  // namespace
}  // namespace rafter::bench
