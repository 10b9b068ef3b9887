// Measures one comparison on OMP_NUM_THREADS threads, and prints its figures for ../kernels.cpp.
#include <fmt/core.h>
#include <omp.h>

#include <map>
#include <set>
#include <thread>

#include "base/files.hpp"
#include "kernels/peers.hpp"
#include "ladder/timing.hpp"
#include "probe/cpu/topology.hpp"

namespace rafter::bench {

void report(const std::string& name, const std::string& peer, const std::string& unit, Comparison measured,
            Goal goal) {
  fmt::print("{}\t{}\t{}\t{} {} {} {} {} {}\n", name, peer, unit, measured.rafter, measured.peer,
             measured.quotient, measured.spread, static_cast<int>(goal.kind), goal.limit);
  std::fflush(stdout);
}

double status_bytes(const std::string& key) {
  const std::string status = try_read_file("/proc/self/status").value();
  return 1024 * std::stod(status.substr(status.find(key) + key.size()));
}

void report_missing(const std::string& peer, const std::string& remedy) {
  static std::set<std::string> named;
  if (named.insert(peer).second) fmt::print(stderr, "  {} is missing: {}\n", peer, remedy);
}

std::vector<std::vector<double>> rates_in_turns(const std::vector<std::function<void()>>& jobs, double amount,
                                                int rounds) {
  std::vector<std::vector<double>> rates(jobs.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t job = 0; job < jobs.size(); ++job) {
      // The threads of the library before spin for a while, and those of this one must wake.
      if (omp_get_max_threads() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(60));
      const ladder::Timed timed{.run = jobs[job], .threads = omp_get_max_threads()};
      rates[job].push_back(
          amount /
          ladder::time_in_turns({&timed, 1}, {.sample_seconds = 0.02, .most_rounds = 2}).front().back());
    }
  }
  return rates;
}

}  // namespace rafter::bench

int main(int argc, char** argv) try {
  using namespace rafter;
  const std::map<std::string, void (*)()> comparisons{
      {"spmv", bench::compare_spmv}, {"cg", bench::compare_cg}, {"vectors", bench::compare_vectors}};
  const std::string name = argc > 1 ? argv[1] : "";
  // These start other processes, which a pinned thread would confine to its CPU.
  if (name == "read" && argc > 2) return bench::time_reading(argv[2]), 0;
  if (name == "mtx") return bench::compare_reading(), 0;
  // Likewise OpenBLAS's threads, which start as it loads.
  dlopen("libopenblas.so.0", RTLD_NOW);
  std::vector<int> cpus = probe::cpu_numbers(probe::granted_topology().cpus);
  cpus.resize(std::min<size_t>(cpus.size(), omp_get_max_threads()));
  ladder::pin_threads(cpus);
  comparisons.at(name)();
} catch (const std::exception& error) {
  std::fprintf(stderr, "  %s\n", error.what());
  return 1;
}
