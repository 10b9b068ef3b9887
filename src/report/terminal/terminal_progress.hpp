#pragma once

#include <unistd.h>

#include <string>

#include "base/progress.hpp"

namespace rafter::terminal {

// Progress on standard error. Steps redraw one line, which is gone again before anything else is written.
class TerminalProgress : public Progress {
 public:
  explicit TerminalProgress(int fd = STDERR_FILENO) : fd_(fd) {}
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;
  ~TerminalProgress() override { show(""); }

  void say(std::string_view sentence) override;
  void step(std::string_view what, double share_done) override;
  void end_steps() override { show(""); }

 private:
  void show(const std::string& line);

  int fd_;
  std::string shown_;
};

}  // namespace rafter::terminal
