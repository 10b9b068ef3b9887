// A GPU's counts in a table.
#pragma once

#include "report/terminal/table.hpp"
#include "schema/gpu.hpp"

namespace rafter::report {

// Each is "-" where there is nothing to count.
terminal::Cell sectors_cell(uint64_t sectors, uint64_t fewest, uint64_t requests);
terminal::Cell conflict_cell(const GpuCounts& counts);
terminal::Cell lanes_cell(const GpuCounts& counts);
std::string count_text(uint64_t count, std::string_view unit = "");
std::string occupancy_text(const GpuKernel& kernel);
std::string bound_text(const GpuKernel& kernel);

}  // namespace rafter::report
