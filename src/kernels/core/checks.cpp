#include "kernels/core/checks.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace rafter::kernels {

void refuse_size(const char* what, size_t size, size_t expected, const char* because) {
  throw std::invalid_argument(
      fmt::format("{} has {} elements, and needs {} to match {}", what, size, expected, because));
}

void refuse_overlap(const char* what) {
  throw std::invalid_argument(fmt::format("{} overlap; give the result an array of its own", what));
}

}  // namespace rafter::kernels
