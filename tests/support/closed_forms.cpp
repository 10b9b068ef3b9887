#include "support/closed_forms.hpp"

#include <cmath>

#include "base/units.hpp"

namespace rafter::support {
namespace {

using Caches = std::vector<CacheGeometry>;

std::string whole(double number) { return std::to_string(std::llround(number)); }

// From pairs of a working set and the bytes that cross a level too small for it, the smallest set first.
std::map<Level, double> by_level(const Caches& caches, const std::vector<std::pair<double, double>>& steps) {
  std::map<Level, double> bytes;
  for (size_t index = 0; index < caches.size(); ++index) {
    const auto size = static_cast<double>(caches[index].bytes);
    const auto step = std::ranges::find_if(steps, [&](const auto& item) { return item.first > 0.65 * size; });
    if (step != steps.end() && step->first < 1.5 * size) continue;
    bytes[index + 1 == caches.size() ? Level::dram : static_cast<Level>(index + 1)] =
        step == steps.end() ? 0 : step->second;
  }
  return bytes;
}

// Between two uses of a row, three others are read and one is written.
ClosedForm stencil_form(const Caches& caches, const std::string& name, double four_rows_bytes) {
  const double n = std::floor(four_rows_bytes / 32) + 11;
  const double rows = std::max(std::ceil(3 * static_cast<double>(caches.back().bytes) / 16 / n), 10.0);
  const double updates = (n - 2) * (rows - 2), least_bytes = 8 * n * rows + 16 * updates;
  return {name,
          {"stencil", whole(n), whole(rows)},
          4 * updates,
          by_level(caches, {{32 * n, 40 * updates}, {16 * n * rows, least_bytes}}),
          least_bytes};
}

// A walk down a column takes a line for each element, and finds it again in the next column if all of them
// fit.
std::vector<ClosedForm> matrix_forms(const Caches& caches) {
  const double order = std::sqrt(2.2 * static_cast<double>(caches.back().bytes) / 8);
  const double n = 16 * std::ceil(order / 16) + 9, rows = 4, steps = rows * n * n;
  const double tile = 8 * std::floor(std::sqrt(static_cast<double>(caches[1].bytes) / 64) / 8);
  const double tiled = tile * (2 * std::ceil(order / tile / 2) + 1),
               tile_steps = tiled * tiled * tiled / tile;
  ClosedForm blocked{"blocked matrix product",
                     {"blocked_product", whole(tiled), whole(tile)},
                     2 * tile * tile_steps,
                     by_level(caches, {{20 * tile * tiled, 16 * tile_steps + 16 * tiled * tiled},
                                       {8 * tiled * tiled, 8 * tile_steps + 24 * tiled * tiled}})};
  blocked.bytes.erase(Level::l2);  // that depends on how the compiler unrolls a tile
  return {{"transposition",
           {"transpose", whole(n)},
           0,
           by_level(caches, {{72 * n, 136 * n * n}, {16 * n * n, 24 * n * n}})},
          {"naive matrix product",
           {"naive_product", whole(n), whole(rows)},
           2 * steps,
           by_level(caches, {{72 * n, 72 * steps}, {8 * n * n, 8 * steps}})},
          blocked};
}

// A value and a column for each nonzero; a row's start, x, and y with its write-allocate for each row.
ClosedForm spmv_form(const Caches& caches) {
  const double band = 16, row_bytes = 12 * band + 4 + 8 + 16;
  const double rows = std::floor(3 * static_cast<double>(caches.back().bytes) / row_bytes);
  return {"CSR SpMV",
          {"spmv", whole(rows), whole(band)},
          2 * band * rows,
          by_level(caches, {{rows * row_bytes, rows * row_bytes}})};
}

}  // namespace

double ClosedForm::quotient(const Loop& loop, Level level) const {
  // A transposition has no FLOPs, and moves 16 bytes for each element.
  const double sweeps =
      flops > 0 ? static_cast<double>(loop.work->flops()) / flops
                : static_cast<double>(loop.work->core_bytes()) / 16 / std::pow(std::stod(options[1]), 2);
  const double simulated = static_cast<double>(loop.traffic.value().bytes(level)) / sweeps;
  return bytes.at(level) > 0 ? simulated / bytes.at(level) : 1 + simulated / least_bytes;
}

ClosedForm triad_form(const Caches& caches, double bytes) {
  const double n = 8 * std::floor(bytes / 24 / 8);
  return {"triad over " + format_size(static_cast<uint64_t>(bytes)),
          {"triad", whole(n)},
          2 * n,
          by_level(caches, {{24 * n, 32 * n}}),
          32 * n};
}

std::vector<ClosedForm> closed_forms(const Caches& caches) {
  std::vector<ClosedForm> forms;
  for (const CacheGeometry& cache : caches) {
    for (const double share : {0.5, 2.0})
      forms.push_back(triad_form(caches, share * static_cast<double>(cache.bytes)));
  }
  forms.push_back(
      stencil_form(caches, "stencil, layer condition held in L2", static_cast<double>(caches[1].bytes) / 2));
  forms.push_back(stencil_form(caches, "stencil, broken in L2", 2.5 * static_cast<double>(caches[1].bytes)));
  forms.push_back(stencil_form(caches, "stencil, broken in L3", 2.5 * static_cast<double>(caches[2].bytes)));
  for (const ClosedForm& form : matrix_forms(caches)) forms.push_back(form);
  forms.push_back(spmv_form(caches));
  return forms;
}

}  // namespace rafter::support
