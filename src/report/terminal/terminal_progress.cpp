#include "report/terminal/terminal_progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "report/terminal/style.hpp"

namespace rafter::terminal {
namespace {

int window_columns(int fd) {
  winsize window{};
  return ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
}

}  // namespace

void TerminalProgress::say(std::string_view sentence) {
  show("");
  write_all(fd_, fmt::format("rafter: {}\n", printable(sentence)));
}

void TerminalProgress::step(std::string_view what, double share_done) {
  if (!is_terminal(fd_)) return;
  const std::string line =
      fmt::format("rafter: {:3.0f}% {}", 100 * std::clamp(share_done, 0.0, 1.0), printable(what));
  // A line that wraps could not be erased.
  show(std::string(first_columns(line, window_columns(fd_) - 1)));
}

void TerminalProgress::show(const std::string& line) {
  if (line == shown_) return;
  write_all(fd_, "\r\x1b[K" + line);
  shown_ = line;
}

}  // namespace rafter::terminal
