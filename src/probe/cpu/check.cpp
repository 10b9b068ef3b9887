#include "probe/cpu/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/ridges.hpp"
#include "probe/cpu/buffer.hpp"
#include "probe/cpu/measure.hpp"
#include "schema/names.hpp"

namespace rafter::probe {
namespace {

constexpr uint64_t most_working_set_bytes = 64 * mebibyte;
constexpr Schedule quick{.least_rounds = 2, .most_rounds = 7, .seconds = 0.1};
// Beyond the roof's own spread, and beyond the drift that any shared machine has from minute to minute.
constexpr double tolerated_ratio = 1.2;

auto name_key(const ComputeRoof& roof) {
  return std::tuple(roof.precision, roof.kind, roof.vector_bits, roof.threads);
}
auto name_key(const MemoryRoof& roof) { return std::tuple(roof.level, roof.pattern, roof.threads); }

double height(const ComputeRoof& roof) { return roof.gflops; }
double height(const MemoryRoof& roof) { return roof.gbytes_per_s; }

std::string subject(const ComputeRoof& roof) { return fmt::format("{} arithmetic", name_of(roof.precision)); }
std::string subject(const MemoryRoof& roof) {
  return roof.pattern == Pattern::store_nt ? "writing to DRAM"
                                           : fmt::format("loading from {}", name_of(roof.level));
}

const char* unit(const ComputeRoof& /*roof*/) { return "GFLOP/s"; }
const char* unit(const MemoryRoof& /*roof*/) { return "GB/s"; }

// As it was, if it could not be measured again.
template <class Roof>
double fresh_height(const Roof& cached, const std::vector<Roof>& fresh) {
  const auto found =
      std::ranges::find(fresh, name_key(cached), [](const Roof& roof) { return name_key(roof); });
  return height(found != fresh.end() ? *found : cached);
}

template <class Roof>
std::vector<Roof> drifted(std::vector<Roof> cached, const std::vector<Roof>& fresh) {
  std::erase_if(cached, [&](const Roof& roof) {
    const double ratio = fresh_height(roof, fresh) / height(roof);
    return ratio >= (1 - roof.spread) / tolerated_ratio && ratio <= (1 + roof.spread) * tolerated_ratio;
  });
  return cached;
}

template <class Roof>
void describe(const std::vector<Roof>& cached, const std::vector<Roof>& fresh,
              std::vector<std::string>& clauses) {
  for (const Roof& roof : cached) {
    clauses.push_back(fmt::format("{} on {} went from {} to {} {}", subject(roof),
                                  format_plural(roof.threads, "thread"), format_number(height(roof)),
                                  format_number(fresh_height(roof, fresh)), unit(roof)));
  }
}

}  // namespace

Roofs roofs_to_check(const Machine& machine) {
  Roofs roofs;
  for (const int threads : {1, machine.threads}) {
    const auto peak = model::roofs_measured_on(threads, machine.compute, {}).peak(Precision::fp64);
    if (peak) roofs.compute.push_back(*peak);
    if (machine.threads == 1) break;
  }
  // Non-temporal stores reach DRAM from a working set that is small enough to set up in no time.
  for (const Pattern pattern : {Pattern::load, Pattern::store_nt}) {
    const MemoryRoof* outermost = nullptr;
    for (const MemoryRoof& roof : machine.memory) {
      if (roof.pattern != pattern || roof.level == Level::dram ||
          roof.working_set_bytes > most_working_set_bytes)
        continue;
      if (outermost == nullptr || name_key(roof) > name_key(*outermost)) outermost = &roof;
    }
    if (outermost != nullptr) roofs.memory.push_back(*outermost);
  }
  return roofs;
}

Roofs drifted_roofs(const Roofs& cached, const Roofs& fresh) {
  return {drifted(cached.compute, fresh.compute), drifted(cached.memory, fresh.memory)};
}

std::string describe_drift(const Roofs& drifted, const Roofs& fresh) {
  std::vector<std::string> clauses;
  describe(drifted.compute, fresh.compute, clauses);
  describe(drifted.memory, fresh.memory, clauses);
  return fmt::format("The cached roofs no longer hold: {}. If that lasts, run 'rafter machine --refresh'.",
                     join_words(clauses, "and"));
}

std::optional<std::string> check_roofs(const Host& host, const Machine& machine) {
  const std::vector<Cpu> cpus = measured_cpus(host, machine);
  Roofs suspects = roofs_to_check(machine);
  Roofs fresh;
  // A neighbour's short burst is no reason to doubt the roofs, so a drift must show twice.
  for (int attempt = 0; attempt < 2; ++attempt) {
    fresh = measure_roofs(cpus, suspects, host.spare_bytes, quick);
    suspects = drifted_roofs(suspects, fresh);
    if (suspects.compute.empty() && suspects.memory.empty()) return std::nullopt;
  }
  return describe_drift(suspects, fresh);
}

}  // namespace rafter::probe
