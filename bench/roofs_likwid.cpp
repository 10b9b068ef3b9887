#include "roofs_likwid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/units.hpp"
#include "frame/benchmark.hpp"
#include "schema/rates.hpp"
#include "support/process.hpp"

namespace rafter::bench {
namespace {

// Long enough that its start does not count, and short enough to meet the same neighbours as Rafter's turn.
constexpr double run_seconds = 0.05;

std::string width_suffix(int vector_bits) {
  return vector_bits == 512 ? "_avx512" : vector_bits == 256 ? "_avx" : vector_bits == 128 ? "_sse" : "";
}

double run_likwid(const std::string& kernel, std::span<const probe::Cpu> cpus, uint64_t bytes, double passes,
                  const std::string& result) {
  // The tunable gives it the huge pages that Rafter asks for, and -W lets each thread place its own part.
  const std::string output =
      support::run_checked({"env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "taskset", "-c",
                            fmt::format("{}", fmt::join(probe::cpu_numbers(cpus), ",")), "likwid-bench", "-t",
                            kernel, "-W", fmt::format("N:{}kB:{}", bytes / 1000, cpus.size()), "-i",
                            fmt::format("{:.0f}", std::max(passes, 4.0))})
          .output;
  const size_t label = output.find("\n" + result);
  if (label == std::string::npos) throw std::runtime_error("likwid-bench printed no " + result);
  return std::stod(output.substr(label + 1 + result.size())) / 1000;
}

}  // namespace

std::optional<std::string> likwid_kernel(const ComputeRoof& roof) {
  const bool is_fma = roof.kind == ComputeKind::fma && roof.vector_bits >= 256;
  if (!is_fma && roof.kind != ComputeKind::scalar && roof.kind != ComputeKind::add) return std::nullopt;
  return fmt::format("peakflops{}{}{}", roof.precision == Precision::fp32 ? "_sp" : "",
                     width_suffix(roof.vector_bits), is_fma ? "_fma" : "");
}

std::optional<std::string> likwid_kernel(const MemoryRoof& roof, int vector_bits) {
  // Its `stream` is STREAM's triad; its own `triad` has a fourth array.
  static const std::map<Pattern, std::string> names{
      {Pattern::load, "load"},        {Pattern::store, "store"},        {Pattern::update, "update"},
      {Pattern::copy, "copy"},        {Pattern::triad, "stream"},       {Pattern::store_nt, "store_mem"},
      {Pattern::copy_nt, "copy_mem"}, {Pattern::triad_nt, "stream_mem"}};
  if (!names.contains(roof.pattern)) return std::nullopt;
  const std::string kernel = names.at(roof.pattern) + width_suffix(vector_bits);
  const bool has_fma = kernel == "stream_avx" || kernel == "stream_avx512" || kernel == "stream_mem_avx";
  return has_fma ? kernel + "_fma" : kernel;
}

void require_likwid() {
  const support::Outcome kernels = support::run({"sh", "-c", "likwid-bench -a"});
  if (kernels.output.find("load_sse") == std::string::npos) {
    throw Skipped("it needs likwid-bench (Debian's likwid) and its kernels for x86-64");
  }
}

double likwid_rate(const std::string& kernel, const ComputeRoof& roof, std::span<const probe::Cpu> cpus) {
  // Its peakflops kernels do 15 or 16 operations on each element of an array in L1.
  const uint64_t bytes = 16'000 * roof.threads;
  const double flops_per_pass =
      (roof.kind == ComputeKind::fma ? 30.0 : 15.0) * bytes * 8 / element_bits(roof.precision);
  return run_likwid(kernel, cpus.first(roof.threads), bytes,
                    run_seconds * roof.gflops * giga / flops_per_pass, "MFlops/s:");
}

double likwid_rate(const std::string& kernel, const MemoryRoof& roof, std::span<const probe::Cpu> cpus) {
  const double passes = run_seconds * roof.core_gbytes_per_s * giga / roof.working_set_bytes;
  return run_likwid(kernel, cpus.first(roof.threads), roof.working_set_bytes, passes, "MByte/s:");
}

}  // namespace rafter::bench
