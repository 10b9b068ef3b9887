#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

namespace rafter {

enum class MatrixLayout { row_major, column_major };

namespace detail {
void check_matrix_fits(size_t values, size_t lines, size_t line_size, size_t leading_dimension);
void check_block_fits(size_t first, size_t count, size_t extent, const char* lines);
}  // namespace detail

// A dense matrix, grid or image in the caller's memory. `T` is const for an input.
template <class T>
class MatrixView {
 public:
  // The leading dimension is the distance between rows, or between columns if they are what is contiguous.
  // Throws std::invalid_argument if it is shorter than they are, or if `values` ends before the matrix does.
  MatrixView(std::span<T> values, size_t rows, size_t cols, MatrixLayout layout = MatrixLayout::row_major,
             std::optional<size_t> leading_dimension = {})
      : data_(values.data()), rows_(rows), cols_(cols), layout_(layout) {
    const size_t line_size = is_row_major() ? cols : rows;
    leading_dimension_ = leading_dimension.value_or(line_size);
    detail::check_matrix_fits(values.size(), is_row_major() ? rows : cols, line_size, leading_dimension_);
  }

  template <class Mutable>
    requires std::same_as<const Mutable, T>
  MatrixView(const MatrixView<Mutable>& other)
      : data_(other.data()),
        rows_(other.rows()),
        cols_(other.cols()),
        layout_(other.layout()),
        leading_dimension_(other.leading_dimension()) {}

  T* data() const { return data_; }
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t size() const { return rows_ * cols_; }
  bool empty() const { return size() == 0; }
  MatrixLayout layout() const { return layout_; }
  bool is_row_major() const { return layout_ == MatrixLayout::row_major; }
  size_t leading_dimension() const { return leading_dimension_; }

  T& operator()(size_t row, size_t col) const { return data_[offset_of(row, col)]; }

  // The same memory: nothing is copied.
  MatrixView transposed() const {
    MatrixView view = *this;
    std::swap(view.rows_, view.cols_);
    view.layout_ = is_row_major() ? MatrixLayout::column_major : MatrixLayout::row_major;
    return view;
  }

  // Throws std::invalid_argument if it does not lie within.
  MatrixView block(size_t first_row, size_t first_col, size_t rows, size_t cols) const {
    detail::check_block_fits(first_row, rows, rows_, "rows");
    detail::check_block_fits(first_col, cols, cols_, "columns");
    MatrixView view = *this;
    view.rows_ = rows;
    view.cols_ = cols;
    if (!view.empty()) view.data_ += offset_of(first_row, first_col);
    return view;
  }

 private:
  size_t offset_of(size_t row, size_t col) const {
    return is_row_major() ? row * leading_dimension_ + col : col * leading_dimension_ + row;
  }

  T* data_;
  size_t rows_;
  size_t cols_;
  MatrixLayout layout_;
  size_t leading_dimension_ = 0;
};

template <std::ranges::contiguous_range Values, class... Rest>
MatrixView(Values&&, Rest...) -> MatrixView<std::remove_reference_t<std::ranges::range_reference_t<Values>>>;

}  // namespace rafter
