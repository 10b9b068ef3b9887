// What /proc says about processes.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rafter {

struct CpuUsage {
  double user_seconds = 0;
  double kernel_seconds = 0;
  uint64_t page_faults = 0;

  static CpuUsage from(const rusage& usage);
  CpuUsage& operator+=(const CpuUsage& other);
  CpuUsage since(const CpuUsage& earlier) const;
};

// A thread's or a process's line of `stat`. All fields read as 0 if it is gone.
class TaskStat {
 public:
  explicit TaskStat(pid_t process);
  TaskStat(pid_t process, pid_t thread);

  char state() const { return fields_.empty() ? 'X' : fields_.front().front(); }
  bool has_ended() const { return state() == 'X' || state() == 'Z'; }
  pid_t parent() const { return static_cast<pid_t>(field(4)); }
  uint64_t cpu_ticks() const { return field(14) + field(15); }
  // By its number in proc(5).
  uint64_t field(size_t number) const;

 private:
  explicit TaskStat(const std::string& path);

  std::vector<std::string> fields_;
};

// What follows "NAME:" in the thread's `status`.
std::optional<std::string> status_field(pid_t thread, std::string_view name);
bool has_handler_for(pid_t thread, int signal);

// Those that have not ended.
std::vector<pid_t> threads_of(pid_t process);
// Those that it has not waited for.
std::vector<pid_t> children_of(pid_t process);

// Of the process, its descendants, and those that they have waited for.
CpuUsage usage_of_tree(pid_t process);

std::string executable_of(pid_t process);
std::vector<std::string> command_of(pid_t process);
std::vector<std::string> environment_of(pid_t process);

// Throws UserError if the process is gone, is someone else's, or has a tracer while `needs_tracing`.
void check_can_attach(pid_t process, bool needs_tracing);

}  // namespace rafter
