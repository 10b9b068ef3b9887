#include "probe/cpu/buffer.hpp"

#include <fmt/core.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

namespace rafter::probe {

Buffer::Buffer(size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  constexpr size_t huge_page_bytes = 2 * mebibyte;
  size_t space = bytes + huge_page_bytes;
  void* start = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw UserError(
        fmt::format("cannot get {} to measure the memory with: {}", format_size(bytes), std::strerror(errno)),
        "raise the memory limit of this process");
  }
  mapping_.reset(start, [space](void* address) { munmap(address, space); });
  data_ = static_cast<double*>(std::align(huge_page_bytes, bytes, start, space));
  // With small pages, misses in the TLB and clashes between cache sets would be measured too.
  madvise(data_, bytes, MADV_HUGEPAGE);
}

bool Buffer::bind_to_node(int node) {
  constexpr size_t word_bits = 8 * sizeof(unsigned long);
  // One word more than needed: the kernel ignores the last bit that it is told of.
  std::vector<unsigned long> mask(node / word_bits + 2);
  mask[node / word_bits] = 1UL << (node % word_bits);
  return syscall(SYS_mbind, data_, bytes_, MPOL_BIND, mask.data(), mask.size() * word_bits, 0) == 0;
}

void Buffer::fill() { std::fill_n(data_, bytes_ / sizeof(double), 1.0); }

}  // namespace rafter::probe
