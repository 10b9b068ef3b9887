#include "kernels/matrix_market/numbers.hpp"

#include <fmt/core.h>

#include <cctype>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "base/text.hpp"
#include "kernels/matrix_market/source.hpp"

namespace rafter::kernels {
namespace {

// Fortran writes 1.0D+00 and 1.0Q0, and drops the letter before an exponent of three digits: 1.0-100.
std::string in_c_spelling(std::string_view word) {
  std::string text;
  for (const char letter : word) {
    const bool follows_digits =
        !text.empty() && (std::isdigit(static_cast<unsigned char>(text.back())) != 0 || text.back() == '.');
    const bool is_bare_exponent = (letter == '+' || letter == '-') && word.size() == text.size() + 4 &&
                                  text.find('.') != std::string::npos;
    if (follows_digits && is_bare_exponent) text += 'e';
    text += follows_digits && std::string_view("dDqQ").find(letter) != std::string_view::npos ? 'e' : letter;
  }
  return text;
}

// Unlike from_chars, it takes a plus sign, and rounds to zero or to infinity what is out of range.
template <class T>
std::optional<T> parse_leniently(std::string_view word) {
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string text = in_c_spelling(word);
  if (text.find_first_of("xX") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const T number = std::is_same_v<T, float> ? strtof_l(text.c_str(), &end, c_locale)
                                            : strtod_l(text.c_str(), &end, c_locale);
  return !text.empty() && end == text.c_str() + text.size() ? std::optional(number) : std::nullopt;
}

[[noreturn]] void refuse_word(const char* what, std::string_view word, const char* expected) {
  if (word.empty() || word.starts_with('%'))
    throw Fault{fmt::format("{} is missing", what),
                "check that the file is whole, and that its first line states its kind rightly"};
  if (word.find(',') != std::string_view::npos) {
    throw Fault{
        fmt::format("{} {} has a comma", what, quoted_word(word)),
        "write decimal points, no decimal commas or thousands separators, and spaces between the numbers"};
  }
  throw Fault{fmt::format("{} {} is not {}", what, quoted_word(word), expected), "correct that line"};
}

}  // namespace

size_t count_lines(std::string_view text) {
  size_t lines = 0;
  for (size_t end = 0; (end = text.find('\n', end) + 1) != 0;) ++lines;
  return lines;
}

std::string quoted_word(std::string_view word) {
  return fmt::format("'{}'", elide(printable(word.substr(0, 200)), 40));
}

std::string_view LineCursor::word() {
  skip_blanks();
  const char* first = next_;
  while (!ends_word(*next_)) ++next_;
  return {first, next_};
}

// Programs that hold all in floating point write 1.000e+00 for an index.
uint64_t LineCursor::odd_whole_number(const char* what) {
  const std::string_view text = word();
  const double number = parse_leniently<double>(text).value_or(NAN);
  if (number < 0) throw Fault{fmt::format("{} {} is negative", what, quoted_word(text)), "correct that line"};
  if (number != std::floor(number)) refuse_word(what, text, "a whole number");
  if (number > 1e18)
    throw Fault{fmt::format("{} {} is too large for any memory", what, quoted_word(text)),
                "correct that line"};
  return static_cast<uint64_t>(number);
}

template <class T>
T LineCursor::odd_real_number(const char* what) {
  const std::string_view text = word();
  const std::optional<T> number = parse_leniently<T>(text);
  if (!number) refuse_word(what, text, "a number");
  if (std::isinf(*number) && text.find_first_of("iI") == std::string_view::npos) {
    throw Fault{fmt::format("{} {} is too large for {} precision", what, quoted_word(text),
                            sizeof(T) == 4 ? "single" : "double"),
                sizeof(T) == 4 ? "read it in double precision" : "scale the matrix"};
  }
  return *number;
}

template float LineCursor::odd_real_number(const char*);
template double LineCursor::odd_real_number(const char*);

}  // namespace rafter::kernels
