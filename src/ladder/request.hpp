#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/quantities.hpp"

namespace rafter::ladder {

// What the user asked of `rafter bench`.
struct Request {
  std::vector<std::string> kernels;  // none: all, each on its first input only
  std::optional<int> threads;
  Precision precision = Precision::fp64;
  std::optional<uint64_t> size;        // elements, rows or grid points
  std::optional<uint64_t> data_bytes;  // in its place
  std::vector<uint64_t> extents;       // whose product `size` is, if it was given as a shape
  bool sweep = false;
  bool is_sweep_point = false;  // one of the smaller sizes, of which only the rates are kept

  std::optional<std::string> matrix_file;
  bool wide_indices = false;

  std::optional<std::string> rhs_file;
  std::optional<std::string> solution_file;
  bool jacobi = false;
  std::optional<double> tolerance;
  std::optional<int> most_iterations;
};

}  // namespace rafter::ladder
