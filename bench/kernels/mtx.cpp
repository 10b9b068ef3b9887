#include <fmt/core.h>

#include <sstream>

#include "base/statistics.hpp"
#include "base/timing.hpp"
#include "base/units.hpp"
#include "kernels/peers.hpp"
#include "kernels/sparse/generators.hpp"
#include "rafter/matrix_market.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::bench {
namespace {

struct Readings {
  std::vector<double> seconds;
  double peak_mbytes = 0;

  void add(const std::string& path) {
    const support::Outcome outcome =
        support::run_checked({std::filesystem::read_symlink("/proc/self/exe"), "read", path});
    seconds.push_back(std::stod(outcome.output));
    std::istringstream(outcome.output.substr(outcome.output.find(' '))) >> peak_mbytes;
  }
};

}  // namespace

void time_reading(const std::string& path) {
  const Stopwatch stopwatch;
  const auto a = read_matrix_market(path);
  fmt::print("{} {}\n", stopwatch.seconds(), status_bytes("VmHWM:") / 1e6);
}

void compare_reading() {
  const support::ScratchFolder folder;
  const std::string large = folder / "large.mtx", small = folder / "small.mtx";
  constexpr size_t rows = 632'000;
  write_matrix_market(large, kernels::generate<double, int32_t>(kernels::random_band(rows)));
  write_matrix_market(small, kernels::generate<double, int32_t>(kernels::random_band(rows / 4)));
  const std::string python = RAFTER_PYTHON_PEERS "/bin/python",
                    name = format_count(static_cast<double>(std::filesystem::file_size(large)), "B");
  const bool has_scipy =
      std::filesystem::exists(python) && support::run({python, "-c", "import scipy"}).status == 0;
  if (!has_scipy) report_missing("a current SciPy", "./dev bench mtx installs it from PyPI");

  Readings of_large, of_small;
  std::vector<double> read_seconds, csr_seconds;
  std::string version;
  for (int round = 0; round < 5; ++round) {
    of_large.add(large);
    of_small.add(small);
    if (has_scipy)
      std::istringstream(support::run_checked({python, RAFTER_MMREAD_SCRIPT, large}).output) >>
          read_seconds.emplace_back() >> csr_seconds.emplace_back() >> version;
  }
  if (has_scipy) {
    report(name + ", to CSR", "SciPy " + version + "'s mmread", "s", compare(of_large.seconds, read_seconds),
           Goal::at_most(1));
    report(name + ", to CSR", "mmread and tocsr", "s", compare(of_large.seconds, csr_seconds),
           Goal::at_most(1));
  }
  report("growth of time", "4 x a quarter of it", "s",
         compare(median(of_large.seconds), 4 * median(of_small.seconds)), Goal::at_most(1.2));
  report("growth of memory", "4 x a quarter of it", "MB",
         compare(of_large.peak_mbytes, 4 * of_small.peak_mbytes), Goal::at_most(1.2));
}

}  // namespace rafter::bench
