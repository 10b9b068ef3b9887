#include "kernels/dense/gemm_cost.hpp"

#include <cmath>

#include "kernels/core/tuning.hpp"

namespace rafter::kernels {
namespace {

struct GemmBytes {
  double a, b, c;
  double terms;  // an element for each multiplication

  explicit GemmBytes(const GemmCosts& shape)
      : a(static_cast<double>(shape.rows * shape.depth * shape.value_bytes)),
        b(static_cast<double>(shape.depth * shape.cols * shape.value_bytes)),
        c(static_cast<double>(shape.rows * shape.cols * shape.value_bytes)),
        terms(c * static_cast<double>(shape.depth)) {}

  ladder::Cost once(size_t value_bytes) const {
    return {
        .flops = 2 * terms / static_cast<double>(value_bytes), .read_bytes = a + b + c, .written_bytes = c};
  }
};

double blocks_in(size_t size, size_t block) {
  return std::ceil(static_cast<double>(size) / static_cast<double>(block));
}

}  // namespace

ladder::Cost GemmCosts::by_dots() const {
  const GemmBytes bytes(*this);
  ladder::Cost cost = bytes.once(value_bytes);
  cost += {.load_bytes = 2 * bytes.terms, .store_bytes = bytes.c};
  for (const ladder::Cache& cache : caches) {
    if (bytes.b <= cache.bytes) continue;
    // All of b comes again for each row; and a line for each element, unless a column's lines stay.
    const bool keeps_column = cache.holds_column(depth, cols * value_bytes);
    cost.reread_bytes[cache.behind] =
        bytes.terms * static_cast<double>(keeps_column ? 1 : line_bytes / value_bytes) - bytes.b;
    if (static_cast<double>(depth * line_bytes) > cache.bytes) cost.reread_bytes[cache.behind] += bytes.terms;
  }
  return cost;
}

ladder::Cost GemmCosts::by_rows(size_t block_rows, size_t block_cols, bool packs) const {
  const GemmBytes bytes(*this);
  ladder::Cost cost = bytes.once(value_bytes);
  cost += {.load_bytes = 2 * bytes.terms, .store_bytes = bytes.terms};
  const size_t row_bytes = std::min(block_cols, cols) * value_bytes, lines = std::min(block_rows, depth);
  for (const ladder::Cache& cache : caches) {
    const bool holds_block = static_cast<double>(lines * row_bytes) <= cache.bytes &&
                             (packs || cache.holds_column(lines, cols * value_bytes));
    const double a_again = bytes.a > cache.bytes ? bytes.a * (blocks_in(cols, block_cols) - 1) : 0;
    const double c_again = static_cast<double>(rows * row_bytes) > cache.bytes
                               ? bytes.c * (blocks_in(depth, block_rows) - 1)
                               : 0;
    cost.reread_bytes[cache.behind] = (holds_block ? 0 : bytes.terms - bytes.b) + a_again + c_again;
    cost.rewritten_bytes[cache.behind] = c_again;
  }
  return cost;
}

ladder::Cost GemmCosts::by_tiles(const GemmBlocks& blocks) const {
  const GemmBytes bytes(*this);
  const double passes = blocks_in(depth, blocks.depth), b_packings = blocks_in(rows, blocks.rows);
  const double strips = blocks_in(rows, blocks.tile_rows), a_uses = blocks_in(cols, blocks.cols);
  const double packed_bytes = bytes.a + b_packings * bytes.b;
  ladder::Cost cost = bytes.once(value_bytes);
  cost += {.flops = (3 * passes - 2) * bytes.c / static_cast<double>(value_bytes),
           .load_bytes = strips * bytes.b + blocks_in(cols, blocks.tile_cols) * bytes.a + packed_bytes +
                         (passes - 1) * bytes.c,
           .store_bytes = packed_bytes + passes * bytes.c};
  const auto term_bytes = static_cast<double>(blocks.depth * value_bytes);
  const double a_block = term_bytes * static_cast<double>(blocks.rows),
               b_block = term_bytes * static_cast<double>(blocks.cols);
  const auto c_block = static_cast<double>(blocks.rows * blocks.cols * value_bytes);
  for (const ladder::Cache& cache : caches) {
    double &read = cost.reread_bytes[cache.behind], &written = cost.rewritten_bytes[cache.behind];
    const auto pack_behind = [&](double packed, double used) { read += packed + used, written += packed; };
    if (bytes.a + bytes.b + bytes.c > cache.bytes) {
      read = (b_packings - 1) * bytes.b + (passes - 1) * bytes.c;
      written = (passes - 1) * bytes.c;
    }
    // Between two uses of a packed block, the others pass through the cache.
    if (a_uses > 1 && a_block + 2 * b_block + c_block > cache.bytes)
      pack_behind(bytes.a, (a_uses - 1) * bytes.a);
    if (b_block > cache.bytes) pack_behind(b_packings * bytes.b, strips * bytes.b);
    // A tile's panel of b pushes its strip of a out.
    if (term_bytes * static_cast<double>(blocks.tile_rows + blocks.tile_cols) > cache.bytes)
      read += blocks_in(cols, blocks.tile_cols) * bytes.a - a_uses * bytes.a;
  }
  return cost;
}

}  // namespace rafter::kernels
