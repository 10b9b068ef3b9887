#pragma once

#include <sys/types.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "regions/layout.hpp"

namespace rafter::regions {

// The calls of one region in one process.
struct Calls {
  uint64_t finished = 0;
  uint64_t unfinished = 0;
  bool has_early_call = false;  // it began before the stretch
  double wall_seconds = 0;
  double thread_seconds = 0;
  double paused_seconds = 0;
  double first_seconds = 0;
  double last_seconds = 0;
  double flops = 0;
  double bytes = 0;
  uint32_t precisions = 0;  // as in `Tally`
  uint32_t levels = 0;
  uint64_t stray_ends = 0;
  uint64_t bad_declarations = 0;
};

struct RecordedRegion {
  std::string name;
  bool is_name_cut = false;
  std::map<pid_t, Calls> by_process;
};

struct Recorded {
  std::map<NameId, RecordedRegion> regions;
  std::array<uint64_t, refusal_kinds> refusals{};
};

// Rafter's side of the shared memory. The program can write anything there, so nothing in it is trusted.
class Board {
 public:
  Board();
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board();

  // Set if no program can record its regions.
  const std::optional<std::string>& failure() const { return failure_; }
  // "NAME=value", for the program.
  const std::vector<std::string>& variables() const { return variables_; }
  // Null until the program has named a region.
  const Shared* in_use() const { return shared_ && shared_->names_used > 0 ? shared_ : nullptr; }

  // Stop and start the regions' clock. Each does nothing the second time.
  void pause();
  void resume();
  // Of the recent past, on the clock of `now_seconds`.
  bool was_paused_at(double time_seconds) const;

  void begin_stretch() { before_ = read(); }
  // The calls that have ended since then.
  Recorded read_stretch() const;

 private:
  std::optional<std::string> open();
  Recorded read() const;

  FileDescriptor file_;
  Shared* shared_ = nullptr;
  std::vector<std::string> variables_;
  std::optional<std::string> failure_;
  std::deque<std::pair<double, double>> pauses_;
  Recorded before_;
};

}  // namespace rafter::regions
