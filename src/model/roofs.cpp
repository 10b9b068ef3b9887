#include "model/roofs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace rafter::model {
namespace {

auto series_of(const ComputeRoof& roof) { return std::tuple(roof.precision, roof.kind, roof.vector_bits); }
auto series_of(const MemoryRoof& roof) { return std::tuple(roof.level, roof.pattern); }

bool has_rate(const ComputeRoof& roof) { return roof.gflops > 0; }
bool has_rate(const MemoryRoof& roof) { return roof.gbytes_per_s > 0 && roof.core_gbytes_per_s > 0; }

void blend_rates(ComputeRoof& roof, const ComputeRoof& other, double weight) {
  roof.gflops = std::lerp(roof.gflops, other.gflops, weight);
}

void blend_rates(MemoryRoof& roof, const MemoryRoof& other, double weight) {
  roof.gbytes_per_s = std::lerp(roof.gbytes_per_s, other.gbytes_per_s, weight);
  roof.core_gbytes_per_s = std::lerp(roof.core_gbytes_per_s, other.core_gbytes_per_s, weight);
}

template <class Roof>
Roof interpolate(std::vector<Roof> series, double concurrency) {
  std::ranges::sort(series, {}, &Roof::threads);
  const auto above =
      std::ranges::find_if(series, [&](const Roof& roof) { return roof.threads >= concurrency; });
  if (above == series.begin()) return series.front();
  if (above == series.end()) return series.back();
  Roof roof = *std::prev(above);
  const double weight = (concurrency - roof.threads) / (above->threads - roof.threads);
  blend_rates(roof, *above, weight);
  roof.spread = std::lerp(roof.spread, above->spread, weight);
  roof.threads = static_cast<int>(std::lround(concurrency));
  return roof;
}

template <class Roof>
std::vector<Roof> interpolate_each(const std::vector<Roof>& measured, double concurrency) {
  std::map<decltype(series_of(Roof{})), std::vector<Roof>> all_series;
  for (const Roof& roof : measured) {
    if (has_rate(roof)) all_series[series_of(roof)].push_back(roof);
  }
  std::vector<Roof> roofs;
  roofs.reserve(all_series.size());
  for (const auto& [key, series] : all_series) roofs.push_back(interpolate(series, concurrency));
  return roofs;
}

template <class Roof, class Filter>
std::optional<Roof> highest_of(const std::vector<Roof>& roofs, double Roof::* rate, Filter wanted) {
  std::optional<Roof> best;
  for (const Roof& roof : roofs) {
    if (wanted(roof) && (!best || roof.*rate > *best.*rate)) best = roof;
  }
  return best;
}

}  // namespace

std::optional<ComputeRoof> Roofs::highest(Precision precision, ComputeKind kind) const {
  return highest_of(compute, &ComputeRoof::gflops, [&](const ComputeRoof& roof) {
    return roof.precision == precision && roof.kind == kind;
  });
}

std::optional<ComputeRoof> Roofs::peak(Precision precision) const {
  const auto best = highest_of(compute, &ComputeRoof::gflops, [&](const ComputeRoof& roof) {
    return roof.precision == precision && roof.kind != ComputeKind::fma_add;
  });
  // Cores with as many adders as multipliers tie with FMA; noise should not choose the roof's name there.
  constexpr double tie = 0.95;
  const auto fma = highest(precision, ComputeKind::fma);
  return fma && fma->gflops >= tie * best->gflops ? fma : best;
}

std::optional<MemoryRoof> Roofs::find(Level level, Pattern pattern) const {
  return highest_of(memory, &MemoryRoof::gbytes_per_s,
                    [&](const MemoryRoof& roof) { return roof.level == level && roof.pattern == pattern; });
}

std::optional<MemoryRoof> Roofs::fastest(Level level, double MemoryRoof::* rate) const {
  return highest_of(memory, rate, [&](const MemoryRoof& roof) { return roof.level == level; });
}

Roofs roofs_at(const Machine& machine, double concurrency, int nodes) {
  Roofs roofs{interpolate_each(machine.compute, concurrency), interpolate_each(machine.memory, concurrency)};
  for (ComputeRoof& roof : roofs.compute) roof.gflops *= nodes;
  for (MemoryRoof& roof : roofs.memory) {
    roof.gbytes_per_s *= nodes;
    roof.core_gbytes_per_s *= nodes;
  }
  return roofs;
}

}  // namespace rafter::model
