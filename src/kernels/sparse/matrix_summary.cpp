#include "kernels/sparse/matrix_summary.hpp"

#include <cmath>

#include "model/roofs.hpp"

namespace rafter::kernels {
namespace {

template <class Index>
RowLengths row_lengths_of(std::span<const Index> starts) {
  const size_t rows = starts.size() - 1;
  if (rows == 0) return {};
  std::vector<Index> lengths(rows);
  std::transform(starts.begin() + 1, starts.end(), starts.begin(), lengths.begin(), std::minus{});
  const double mean = static_cast<double>(starts.back()) / static_cast<double>(rows);
  double squares = 0;
  for (const double length : lengths) squares += (length - mean) * (length - mean);
  const auto at_rank = [&](size_t rank) {
    std::ranges::nth_element(lengths, lengths.begin() + rank);
    return static_cast<double>(lengths[rank]);
  };
  return {.least = static_cast<uint64_t>(std::ranges::min(lengths)),
          .median = (at_rank((rows - 1) / 2) + at_rank(rows / 2)) / 2,
          .mean = mean,
          .most = static_cast<uint64_t>(std::ranges::max(lengths)),
          .deviation = std::sqrt(squares / static_cast<double>(rows)),
          .empty_rows = static_cast<uint64_t>(std::ranges::count(lengths, 0))};
}

}  // namespace

template <class Index>
MatrixSummary summarise(const Structure<Index>& a) {
  MatrixSummary summary{.rows = a.row_starts.size() - 1,
                        .cols = a.cols,
                        .nnz = a.columns.size(),
                        .is_complex = a.model.flops_per_entry > 2,
                        .index_bits = 8 * sizeof(Index),
                        .row_lengths = row_lengths_of(a.row_starts)};
  if (summary.rows == 0 || summary.cols == 0) return summary;
  // The cells are square, unless that would leave a long, thin matrix too few of them.
  constexpr double most_cells = 64, fewest_cells = 8;
  const double cell = std::max(std::max(a.model.rows, a.model.cols) / most_cells, 1.0);
  const auto cells_for = [&](double size) {
    return std::min(size, std::max(std::round(size / cell), fewest_cells));
  };
  const double down = cells_for(a.model.rows), across = cells_for(a.model.cols);
  summary.pattern.assign(static_cast<size_t>(down), std::vector<uint64_t>(static_cast<size_t>(across)));
  const double cells_per_column = across / a.model.cols;
  for (int64_t row = 0; row < static_cast<int64_t>(summary.rows); ++row) {
    std::vector<uint64_t>& cells =
        summary.pattern[static_cast<size_t>(static_cast<double>(row) * down / a.model.rows)];
    for (Index entry = a.row_starts[row]; entry < a.row_starts[row + 1]; ++entry) {
      ++cells[std::min(static_cast<size_t>(static_cast<double>(a.columns[entry]) * cells_per_column),
                       cells.size() - 1)];
      summary.bandwidth = std::max<uint64_t>(summary.bandwidth, std::abs(a.columns[entry] - row));
    }
  }
  return summary;
}

template MatrixSummary summarise(const Structure<int32_t>&);
template MatrixSummary summarise(const Structure<int64_t>&);

void add_models(MatrixSummary& summary, const model::SpmvModel& model, const XTraffic& x, int threads,
                const Machine& machine) {
  if (model.nnz == 0) return;
  const Level home = ladder::level_holding(model.least_bytes(), threads, machine);
  if (const auto roof = model::roofs_at(machine, threads).find(home, Pattern::load))
    summary.bound = {model.least_bytes_per_flop(), home, roof->gbytes_per_s,
                     model.most_gflops(roof->gbytes_per_s)};
  for (const auto& [level, bytes] : x) {
    const double all_bytes = model.bytes_without_x() + bytes;
    summary.reloads.push_back({level, model.alpha(all_bytes), model.loads_of_x(all_bytes)});
  }
}

ladder::Cost spmv_cost(const model::SpmvModel& model, size_t bytes, size_t stored_values,
                       bool bypasses_caches, const XTraffic& x) {
  const double y_bytes = model.rows * model.value_bytes;
  return {.flops = model.flops(),
          .load_bytes = static_cast<double>(bytes) + static_cast<double>(stored_values) * model.value_bytes,
          .store_bytes = y_bytes,
          .read_bytes = static_cast<double>(bytes) + (bypasses_caches ? 0 : y_bytes),
          .written_bytes = y_bytes,
          .bypasses_caches = bypasses_caches,
          .reread_bytes = x};
}

}  // namespace rafter::kernels
