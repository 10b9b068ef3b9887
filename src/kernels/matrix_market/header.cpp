#include "kernels/matrix_market/header.hpp"

#include <fmt/core.h>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "kernels/core/system.hpp"
#include "kernels/matrix_market/numbers.hpp"

namespace rafter::kernels {
namespace {

using Header = MatrixMarketHeader;

constexpr const char* banner_remedy =
    "begin the file with a line such as '%%MatrixMarket matrix coordinate real general'";

template <class Enum>
Enum choose(std::string_view word, const char* what, const std::vector<std::string>& names) {
  std::string name = as_plain_name(word);
  if (name == "double") name = "real";
  if (name == "unsigned-integer") name = "integer";  // SciPy's
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw Fault{word.empty() ? fmt::format("the first line names no {}", what)
                           : fmt::format("{} is no {}", quoted_word(word), what),
              fmt::format("write {} there", join_words(names, "or"))};
}

Header read_banner(LineCursor& cursor, std::string_view first_word) {
  const std::string mark = as_plain_name(first_word);
  if (mark != "%%matrixmarket" && mark != "%matrixmarket")
    throw Fault{fmt::format("it begins with {}, so it is no Matrix Market file", quoted_word(first_word)),
                banner_remedy};
  choose<int>(cursor.word(), "object that Rafter reads", {"matrix"});
  Header header;
  header.layout = choose<Header::Layout>(cursor.word(), "layout", {"coordinate", "array"});
  header.field =
      choose<Header::Field>(cursor.word(), "type of value", {"real", "integer", "pattern", "complex"});
  header.symmetry = choose<Header::Symmetry>(cursor.word(), "symmetry",
                                             {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (header.layout == Header::Layout::array && header.field == Header::Field::pattern)
    throw Fault{"an array cannot be a pattern", "write coordinate, or the type of its values"};
  return header;
}

uint64_t entries_of_array(const Header& header) {
  uint64_t all = 0;
  if (__builtin_mul_overflow(header.rows, header.cols, &all) || all > uint64_t{1} << 60)
    throw Fault{fmt::format("an array of {} by {} is too large for any memory", header.rows, header.cols),
                "correct the size line"};
  if (header.symmetry == Header::Symmetry::general) return all;
  return (header.symmetry == Header::Symmetry::skew_symmetric ? all - header.rows : all + header.rows) / 2;
}

void read_sizes(LineCursor& cursor, Header& header) {
  header.rows = cursor.whole_number("the number of rows");
  header.cols = cursor.whole_number("the number of columns");
  if (header.symmetry != Header::Symmetry::general && header.rows != header.cols) {
    throw Fault{fmt::format("a matrix of {} by {} cannot have the symmetry that the first line states",
                            header.rows, header.cols),
                "correct the size, or write general"};
  }
  const bool is_array = header.layout == Header::Layout::array;
  header.entries = is_array ? entries_of_array(header) : cursor.whole_number("the number of entries");
  if (!cursor.is_line_done()) {
    throw Fault{fmt::format("{} follows the sizes", quoted_word(cursor.word())),
                is_array ? "give an array only its rows and columns"
                         : "give only the rows, the columns and the entries"};
  }
  require_room_to_read(header, sizeof(float), sizeof(int32_t));
}

}  // namespace

Header read_header(TextSource& source, uint64_t& line) {
  constexpr size_t chunk_bytes = 1 << 16;
  std::optional<Header> header;
  line = 1;
  for (std::string_view text; !(text = source.next(chunk_bytes)).empty();) {
    for (LineCursor cursor(text); cursor.has_lines(); cursor.next_line(), ++line) {
      if (!header) {
        if (const std::string_view word = cursor.word(); !word.empty()) header = read_banner(cursor, word);
      } else if (!cursor.is_line_done()) {
        header->size_line = line;
        read_sizes(cursor, *header);
        cursor.next_line();
        source.put_back(cursor.rest());
        return *header;
      }
    }
  }
  line = std::max<uint64_t>(line - 1, 1);
  if (!header) throw Fault{"the file is empty", banner_remedy};
  throw Fault{"the file ends before its size line", "it is truncated: fetch or write it again"};
}

void require_room_to_read(const Header& header, size_t value_bytes, size_t index_bytes) {
  // The file's entries, and beside them the CSR arrays.
  const double bytes =
      static_cast<double>(header.entries) * static_cast<double>(value_bytes + 2 * index_bytes) +
      static_cast<double>(header.most_nnz()) * static_cast<double>(value_bytes + index_bytes) +
      static_cast<double>(header.rows) * static_cast<double>(index_bytes);
  constexpr double surely_available_bytes = 1 << 24;
  if (bytes < surely_available_bytes) return;
  if (const double available = available_memory_bytes(); bytes > available) {
    throw Fault{
        fmt::format("a matrix of {} by {} with {} entries needs at least {} of memory, and {} is free",
                    header.rows, header.cols, header.entries, format_count(bytes, "B"),
                    format_count(available, "B")),
        "check the size line, or use a larger machine"};
  }
}

}  // namespace rafter::kernels
