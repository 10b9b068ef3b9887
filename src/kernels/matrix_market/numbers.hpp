#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace rafter::kernels {

// Reads text whose every line ends with '\n'. The usual spellings are read inline, and all others out of
// line. Throws Fault; `what` names the number, as in "the row index".
class LineCursor {
 public:
  explicit LineCursor(std::string_view lines) : next_(lines.data()), end_(lines.data() + lines.size()) {}

  bool has_lines() const { return next_ != end_; }
  std::string_view rest() const { return {next_, end_}; }

  // Whether nothing is left of the line but blanks and a comment.
  bool is_line_done() {
    skip_blanks();
    return *next_ == '\n' || *next_ == '%';
  }
  void next_line() {
    while (*next_ != '\n') ++next_;
    ++next_;
  }

  // Empty at the line's end.
  std::string_view word();

  uint64_t whole_number(const char* what) {
    skip_blanks();
    uint64_t number = 0;
    const char* place = next_;
    for (; *place >= '0' && *place <= '9'; ++place) number = 10 * number + (*place - '0');
    constexpr ptrdiff_t safe_digits = 18;
    if (place == next_ || place - next_ > safe_digits || !ends_word(*place)) return odd_whole_number(what);
    next_ = place;
    return number;
  }

  template <class T>
  T real_number(const char* what) {
    skip_blanks();
    T number{};
    const auto [place, error] = std::from_chars(next_, end_, number);
    if (error != std::errc{} || !ends_word(*place)) return odd_real_number<T>(what);
    next_ = place;
    return number;
  }

 private:
  static bool ends_word(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
  void skip_blanks() {
    while (*next_ != '\n' && ends_word(*next_)) ++next_;
  }
  uint64_t odd_whole_number(const char* what);
  template <class T>
  T odd_real_number(const char* what);

  const char* next_;
  const char* end_;
};

size_t count_lines(std::string_view text);

// For a message: in quotes, and short.
std::string quoted_word(std::string_view word);

}  // namespace rafter::kernels
