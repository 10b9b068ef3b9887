#include "report/gpu/count_cells.hpp"

#include <fmt/core.h>

#include "base/units.hpp"
#include "schema/names.hpp"

namespace rafter::report {

using terminal::Tone;

std::string count_text(uint64_t count, std::string_view unit) {
  return count == 0 ? "-" : format_count(static_cast<double>(count), unit);
}

terminal::Cell sectors_cell(uint64_t sectors, uint64_t fewest, uint64_t requests) {
  if (requests == 0) return "-";
  return {fmt::format("{:.1f}", *GpuCounts::per(sectors, requests)),
          2 * sectors >= 3 * fewest ? Tone::warning : Tone::plain};
}

terminal::Cell conflict_cell(const GpuCounts& counts) {
  if (counts.shared_requests == 0) return "-";
  return counts.worst_bank_conflict == 1
             ? "free"
             : terminal::Cell(fmt::format("{}-way", counts.worst_bank_conflict), Tone::warning);
}

terminal::Cell lanes_cell(const GpuCounts& counts) {
  const auto efficiency = counts.warp_efficiency();
  return efficiency
             ? terminal::Cell(format_share(*efficiency), *efficiency < 0.8 ? Tone::warning : Tone::plain)
             : "-";
}

std::string occupancy_text(const GpuKernel& kernel) {
  return kernel.occupancy() ? format_share(kernel.occupancy()->share) : "-";
}

std::string bound_text(const GpuKernel& kernel) {
  return !kernel.bound ? "-" : kernel.bound->level ? std::string(name_of(*kernel.bound->level)) : "compute";
}

}  // namespace rafter::report
