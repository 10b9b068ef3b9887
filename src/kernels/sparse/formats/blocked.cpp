// Register-blocked CSR: square dense blocks on a fixed grid, with one column index each.
#include <fmt/core.h>

#include <numeric>

#include "kernels/sparse/formats/formats.hpp"
#include "kernels/sparse/formats/key_set.hpp"
#include "kernels/sparse/instances.hpp"

namespace rafter::kernels {
namespace {

class BlockGrid {
 public:
  BlockGrid(size_t rows, size_t cols, size_t edge)
      : rows_(rows), cols_(cols), edge_(edge), reciprocal_(UINT64_MAX / edge + 1) {}

  size_t edge() const { return edge_; }
  size_t block_rows() const { return (rows_ + edge_ - 1) / edge_; }
  Range rows_of(size_t block_row) const {
    return {block_row * edge_, std::min((block_row + 1) * edge_, rows_)};
  }
  Range block_rows_in(Range rows) const { return {rows.first / edge_, (rows.last + edge_ - 1) / edge_}; }
  // A division would take longer than all else. This is exact for 32-bit columns.
  int64_t block_of(uint64_t column) const {
    return static_cast<int64_t>(__uint128_t{column} * reciprocal_ >> 64);
  }
  // The last block moves left, so that it needs nothing beyond x.
  size_t first_column_of(int64_t block) const { return std::min(block * edge_, cols_ - edge_); }
  // 240 rows are whole lines of y, and whole blocks of any edge.
  Windows::Limits window_limits() const { return {.granule = edge_, .rows = 240}; }

  template <class T, class Index>
  void find_blocks(const CsrView<T, Index>& a, size_t block_row, KeySet& blocks) const {
    blocks.clear();
    for (auto [row, last] = rows_of(block_row); row < last; ++row)
      blocks.add(columns_of(a, row), [*this](Index column) { return block_of(column); });
  }

  template <class T>
  double bytes_for(double blocks) const {
    return blocks * static_cast<double>(edge_ * edge_ * sizeof(T) + sizeof(uint32_t)) +
           static_cast<double>(block_rows() * sizeof(size_t));
  }

 private:
  size_t rows_;
  size_t cols_;
  size_t edge_;
  uint64_t reciprocal_;
};

template <class T>
class BlockedFormat : public Format<T> {
 public:
  template <class Index>
  BlockedFormat(const CsrView<T, Index>& a, BlockGrid grid, Array<size_t> starts)
      : Format<T>({a.row_starts(), grid.window_limits()}),
        grid_(grid),
        area_(grid.edge() * grid.edge()),
        loop_(std::ranges::find(block_edges, grid.edge()) - block_edges.begin()),
        starts_(std::move(starts)),
        first_columns_(Array<uint32_t>::unplaced(starts_[grid.block_rows()])),
        values_(first_columns_.size(), area_) {
    this->facts_ = {SpmvFormat::blocked, fmt::format("{0}x{0} blocks", grid.edge()), a.cols(),
                    static_cast<size_t>(grid.bytes_for<T>(static_cast<double>(first_columns_.size()))),
                    first_columns_.size() * area_};
    this->windows().share_out([&](Range windows) {
      KeySet blocks;
      for (size_t window = windows.first; window < windows.last; ++window) {
        for (auto [row, last] = block_rows_of(window); row < last; ++row) fill(a, row, blocks);
      }
    });
  }

  void sum_rows(const SparseLoops<T>& loops, size_t window, const T* x, T* sums) const override {
    const Range rows = block_rows_of(window);
    loops.blocks[loop_]({&starts_[rows.first], rows.size(), first_columns_.data(), values_.view()}, x, sums);
  }

  bool pads() const override { return true; }
  void add_rows_without_padding(size_t window, const T* x, T* sums) const override {
    const size_t edge = grid_.edge();
    for (auto [row, last] = block_rows_of(window); row < last; ++row, sums += edge) {
      for (size_t block = starts_[row]; block < starts_[row + 1]; ++block) {
        const T* values = values_.view().unit(block, area_);
        for (size_t i = 0; i < area_; ++i) {
          if (!is_padding(values[i])) sums[i % edge] += values[i] * x[first_columns_[block] + i / edge];
        }
      }
    }
  }

 private:
  Range block_rows_of(size_t window) const { return grid_.block_rows_in(this->windows().rows_of(window)); }

  template <class Index>
  void fill(const CsrView<T, Index>& a, size_t block_row, KeySet& blocks) {
    const BlockGrid grid = grid_;
    grid.find_blocks(a, block_row, blocks);
    uint32_t* first_columns = first_columns_.data() + starts_[block_row];
    const auto block_at = [values = values_.view(), first = starts_[block_row], area = area_](size_t place) {
      return values.unit(first + place, area);
    };
    std::ranges::transform(blocks.keys(), first_columns,
                           [&](int64_t block) { return grid.first_column_of(block); });
    for (size_t place = 0; place < blocks.size(); ++place) std::fill_n(block_at(place), area_, padding<T>);
    const Range rows = grid.rows_of(block_row);
    for (size_t row = rows.first; row < rows.last; ++row) {
      size_t place = 0;
      for (auto [entry, last] = entries_of(a, row); entry < last; ++entry) {
        const size_t column = a.columns()[entry];
        place = blocks.place_of(grid.block_of(column), place);
        block_at(place)[(column - first_columns[place]) * grid.edge() + (row - rows.first)] +=
            unlike_padding(a.values()[entry]);
      }
    }
  }

  BlockGrid grid_;
  size_t area_;
  size_t loop_;
  Array<size_t> starts_;
  Array<uint32_t> first_columns_;
  StripedArray<T> values_;
};

// From a fiftieth of the block rows, and a few hundred at most.
template <class T, class Index>
double estimate_bytes(const CsrView<T, Index>& a, const BlockGrid& grid) {
  const size_t step = std::max(grid.block_rows() / 400, std::min<size_t>(grid.block_rows() / 16, 50)) | 1;
  KeySet blocks;
  size_t sampled_blocks = 0, sampled_entries = 0;
  for (size_t block_row = 0; block_row < grid.block_rows(); block_row += step) {
    grid.find_blocks(a, block_row, blocks);
    sampled_blocks += blocks.size();
    sampled_entries += entries_of(a, grid.rows_of(block_row)).size();
  }
  return grid.bytes_for<T>(static_cast<double>(a.nnz()) * static_cast<double>(sampled_blocks + 1) /
                           static_cast<double>(sampled_entries + 1));
}

template <class T, class Index>
Array<size_t> count_blocks(const CsrView<T, Index>& a, const BlockGrid& grid) {
  Array<size_t> starts(grid.block_rows() + 1);
  const Windows all(a.row_starts(), grid.window_limits());
  all.share_out([&](Range windows) {
    KeySet blocks;
    for (size_t window = windows.first; window < windows.last; ++window) {
      for (auto [row, last] = grid.block_rows_in(all.rows_of(window)); row < last; ++row) {
        grid.find_blocks(a, row, blocks);
        starts[row + 1] = blocks.size();
      }
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

}  // namespace

template <class T, class Index>
MaybeCandidate<T> inspect_blocks(const CsrView<T, Index>& a, double most_bytes, std::optional<size_t> edge) {
  std::optional<BlockGrid> best;
  double least_bytes = most_bytes;
  for (const size_t tried : block_edges) {
    if (edge.value_or(tried) != tried || a.cols() < tried || a.cols() > UINT32_MAX) continue;
    const BlockGrid grid(a.rows(), a.cols(), tried);
    if (const double bytes = estimate_bytes(a, grid); bytes <= least_bytes) {
      least_bytes = bytes;
      best = grid;
    }
  }
  if (!best) return std::nullopt;
  const auto starts = std::make_shared<Array<size_t>>(count_blocks(a, *best));
  const double bytes = best->bytes_for<T>(static_cast<double>((*starts)[best->block_rows()]));
  if (bytes > most_bytes) return std::nullopt;
  return Candidate<T>{bytes, [a, grid = *best, starts] {
                        return std::make_unique<BlockedFormat<T>>(a, grid, std::move(*starts));
                      }};
}

#define RAFTER_INSTANCE(T, Index) \
  template MaybeCandidate<T> inspect_blocks(const CsrView<T, Index>&, double, std::optional<size_t>);
RAFTER_FOR_REAL_MATRICES(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE

}  // namespace rafter::kernels
