#pragma once

#include <map>
#include <optional>

#include "base/process_table.hpp"
#include "profile/rows/sample_log.hpp"
#include "profile/rows/window_log.hpp"

namespace rafter::profile {

// What is gathered of one program, or of one MPI rank, during the stretch that is profiled.
struct Recording {
  SampleLog log;
  WindowLog windows;
  CpuUsage usage;
  std::optional<int> exit_status;
  double seconds = 0;
  // Of the samples in bursts of tracing: those that are left out of the log, and those that are in it.
  double traced_seconds = 0;
  double native_seconds_in_bursts = 0;
};

// Gives each process its recording: that of its rank if a launcher in the program's tree started it, and
// otherwise the program's.
class Recordings : public TraceObserver {
 public:
  explicit Recordings(pid_t program);

  // Null for a launcher, and outside the stretch.
  Recording* of(pid_t process);

  Recording& program() { return program_; }
  std::map<int, Recording>& ranks() { return ranks_; }
  int job_size() const { return job_size_; }

  // The stretch.
  void begin();
  void end();

  void on_exec(pid_t thread) override;
  void on_clone(pid_t parent, pid_t child, bool shares_memory) override;
  void on_exit(pid_t thread) override { tasks_.erase(thread); }
  void on_process_end(pid_t process, const Exit& exit) override;

 private:
  struct Task {
    Recording* recording = nullptr;
    bool is_launcher = false;
    bool is_launched = false;  // a launcher is among its ancestors
  };
  // The first process of a recording, whose usage includes that of the others.
  struct Root {
    Recording* recording = nullptr;
    CpuUsage usage_before;
    double begun_seconds = 0;
  };

  void close(const Root& root, const CpuUsage& usage);

  Recording program_;
  std::map<int, Recording> ranks_;
  int job_size_ = 0;
  std::map<pid_t, Task> tasks_;
  std::map<pid_t, Root> roots_;
  bool is_open_ = false;
};

}  // namespace rafter::profile
