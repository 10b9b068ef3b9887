#pragma once

#include <cstddef>
#include <vector>

#include "schema/machine.hpp"

namespace rafter::probe {

// Arrays of one length, evenly spaced. The first is the one that is written to.
struct Arrays {
  double* first = nullptr;  // aligned to a page
  size_t spacing = 0;       // in elements, as is the length
  size_t length = 0;        // a multiple of MemoryKernels::block_elements
  double factor = 1;        // STREAM's scalar, and the value that `store` stores
};

struct StreamKernel {
  Pattern pattern = Pattern::load;
  int arrays = 1;
  int loads = 0;   // for each index
  int stores = 0;  // likewise
  // Ordinary stores to lines that the loop does not load make the cache fetch those lines first.
  bool write_allocates = false;
  void (*run)(const Arrays& arrays, size_t passes) = nullptr;
};

// Lines that are read in an order whose stride never repeats. Each is visited once in `count` visits.
struct ScatteredLines {
  const double* first = nullptr;
  size_t count = 0;  // a power of two
  size_t line_elements = 0;
};

// The position of the line that is read by a visit.
constexpr size_t scattered_line(size_t visit, size_t count) {
  return (visit * (visit + 1) / 2) & (count - 1);
}

struct MemoryKernels {
  int vector_bits = 0;
  size_t block_elements = 0;
  // Kernels with the same pattern are alternatives, of which the fastest sets the roof.
  std::vector<StreamKernel> streams;
  // Makes the visits from `begin` up to `end`, which is at most `lines.count`.
  void (*load_scattered)(const ScatteredLines& lines, size_t begin, size_t end) = nullptr;
};

// For the widest vectors that this processor has.
MemoryKernels memory_kernels();

}  // namespace rafter::probe
