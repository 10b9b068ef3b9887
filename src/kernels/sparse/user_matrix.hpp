#pragma once

#include <fmt/core.h>

#include <filesystem>

#include "kernels/sparse/matrix_summary.hpp"
#include "ladder/session.hpp"
#include "rafter/matrix_market.hpp"

namespace rafter::kernels {

// The file that --matrix names.
class UserMatrix {
 public:
  // Refuses one whose ladder would not fit in memory with that many vectors.
  UserMatrix(const ladder::Request& request, double vectors) : file_(*request.matrix_file), reader_(file_) {
    const MatrixMarketHeader& header = reader_.header();
    has_wide_indices_ = request.wide_indices || header.needs_64_bit_indices();
    const double value_bytes = is_complex() ? 16 : 8;
    ladder::Session::require_memory(
        static_cast<double>(header.most_nnz()) * (value_bytes + 4) +
            (vectors * static_cast<double>(header.rows) + static_cast<double>(header.cols)) * value_bytes,
        fmt::format("{}:{}: a matrix of {} by {}, with its vectors,", file_, header.size_line, header.rows,
                    header.cols));
  }

  const std::string& file() const { return file_; }
  std::string name() const {
    return file_ == "-" ? "standard input" : std::filesystem::path(file_).filename().string();
  }
  bool is_complex() const { return reader_.header().field == MatrixMarketHeader::Field::complex; }

  // Calls `use(matrix, summary)`.
  template <class T, class Use>
  void read(const Use& use) {
    const auto summarised = [&](const auto& a) {
      MatrixSummary summary = summarise(Structure(a));
      summary.file = file_;
      summary.summed_entries = reader_.summed_entries();
      summary.may_be_doubled = reader_.may_be_doubled();
      use(a, summary);
    };
    has_wide_indices_ ? summarised(reader_.read<T, int64_t>()) : summarised(reader_.read<T, int32_t>());
  }

 private:
  std::string file_;
  MatrixMarketReader reader_;
  bool has_wide_indices_ = false;
};

}  // namespace rafter::kernels
