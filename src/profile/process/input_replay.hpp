#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "profile/process/child.hpp"

namespace rafter::profile {

// Gives two runs the same standard input. A file is rewound; a pipe is recorded as the first run reads it.
class InputReplay {
 public:
  InputReplay();
  InputReplay(const InputReplay&) = delete;
  InputReplay& operator=(const InputReplay&) = delete;
  ~InputReplay() { end_first_run(); }

  int for_first_run() const;
  void end_first_run();
  // Nothing if the recording could not be kept. What was typed at a terminal is not replayed.
  std::optional<int> for_second_run();

 private:
  void relay();

  std::optional<off_t> start_offset_;
  std::optional<Pipe> to_program_;
  FileDescriptor recording_;
  Pipe stop_;
  std::atomic<bool> is_complete_ = true;
  std::thread relay_;
};

}  // namespace rafter::profile
