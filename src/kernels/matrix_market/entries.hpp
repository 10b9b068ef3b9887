// From the lines after the size line to entries, a piece of text at a time.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "kernels/matrix_market/numbers.hpp"
#include "kernels/matrix_market/source.hpp"
#include "rafter/matrix_market.hpp"

namespace rafter::kernels {

template <class T, class Index>
struct Entry {
  Index row;  // from 0; an array's entries get their places later
  Index column;
  T value;
};

template <class T, class Index>
class EntryPiece {
 public:
  using Header = MatrixMarketHeader;

  // Stops at a fault. An entry beyond `most` is one.
  void parse(std::string_view text, const Header& header, uint64_t most) {
    LineCursor cursor(text);
    const size_t lines = count_lines(text);
    entries_ = Array<Entry<T, Index>>::unplaced(std::min<size_t>(lines, most));
    size_t count = 0, line = 0;
    fault_.reset();
    try {
      for (; line < lines; cursor.next_line(), ++line) {
        if (cursor.is_line_done()) continue;
        if (count == most) refuse_surplus(header);
        entries_[count] = parse_entry(cursor, header);
        ++count;
      }
    } catch (const Fault& fault) {
      fault_ = fault;
    }
    count_ = count;
    lines_ = line;
  }

  std::span<Entry<T, Index>> entries() { return {entries_.data(), count_}; }
  size_t good_lines() const { return lines_; }
  const std::optional<Fault>& fault() const { return fault_; }

 private:
  [[noreturn]] static void refuse_surplus(const Header& header) {
    throw Fault{
        fmt::format("there are more entries than the {} that the size line calls for", header.entries),
        "correct the size line, or remove them"};
  }

  [[noreturn]] static void refuse_index(const char* what, uint64_t index, uint64_t size) {
    if (index == 0)
      throw Fault{fmt::format("{} is 0", what), "Matrix Market counts from 1, so add 1 to every index"};
    throw Fault{fmt::format("{} {} is out of range, which is 1 to {}", what, index, size),
                "correct it, or the size line"};
  }

  static Index parse_index(LineCursor& cursor, const char* what, uint64_t size) {
    const uint64_t index = cursor.whole_number(what);
    if (index - 1 >= size) refuse_index(what, index, size);
    return static_cast<Index>(index - 1);
  }

  static T parse_value(LineCursor& cursor, Header::Field field) {
    using Component = decltype(std::abs(T{}));
    if (field == Header::Field::pattern) return 1;
    const auto real = cursor.real_number<Component>("the value");
    if constexpr (!Real<T>) {
      if (field == Header::Field::complex) return {real, cursor.real_number<Component>("the imaginary part")};
    }
    return real;
  }

  static Entry<T, Index> parse_entry(LineCursor& cursor, const Header& header) {
    Entry<T, Index> entry{};
    const bool has_place = header.layout == Header::Layout::coordinate;
    if (has_place) {
      entry.row = parse_index(cursor, "the row index", header.rows);
      entry.column = parse_index(cursor, "the column index", header.cols);
    }
    entry.value = parse_value(cursor, header.field);
    if (!cursor.is_line_done()) {
      throw Fault{
          fmt::format("{} follows a whole entry", quoted_word(cursor.word())),
          "write one entry a line, and check the layout and the type of value that the first line states"};
    }
    if (has_place && entry.row == entry.column) check_diagonal(entry.value, header.symmetry);
    return entry;
  }

  static void check_diagonal(T value, Header::Symmetry symmetry) {
    constexpr double rounding = 1e-6;
    if (symmetry == Header::Symmetry::hermitian && std::abs(std::imag(value)) > rounding * std::abs(value))
      throw Fault{"a Hermitian matrix has a real diagonal",
                  "correct the entry, or write symmetric or general"};
    if (symmetry == Header::Symmetry::skew_symmetric && value != T{0})
      throw Fault{"a skew-symmetric matrix has only zeros on its diagonal",
                  "remove the entry, or write the matrix as general"};
  }

  Array<Entry<T, Index>> entries_;
  size_t count_ = 0;
  size_t lines_ = 0;
  std::optional<Fault> fault_;
};

}  // namespace rafter::kernels
