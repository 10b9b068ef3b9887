#include "ranks/node.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/files.hpp"
#include "base/process_table.hpp"

namespace rafter::ranks {
namespace {

// Empty on failure.
std::vector<cpu_set_t> cpus_of(pid_t process) {
  constexpr size_t most_cpus = 8192;  // that Linux can be built for
  std::vector<cpu_set_t> cpus(most_cpus / CPU_SETSIZE);
  if (sched_getaffinity(process, cpus.size() * sizeof(cpu_set_t), cpus.data()) != 0) cpus.clear();
  return cpus;
}

void move_to(const std::vector<cpu_set_t>& cpus) {
  if (!cpus.empty()) sched_setaffinity(0, cpus.size() * sizeof(cpu_set_t), cpus.data());
}

}  // namespace

std::string own_node() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string own_pid_space() {
  std::error_code ignored;
  std::string boot = try_read_file("/proc/sys/kernel/random/boot_id").value_or("");
  std::erase(boot, '\n');
  return boot + std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string();
}

int own_threads() {
  int threads = 0;
  for (const cpu_set_t& cpus : cpus_of(0)) threads += CPU_COUNT(&cpus);
  return std::max(threads, 1);
}

LaunchersCpus::LaunchersCpus(const Rank& rank) {
  pid_t ancestor = getppid();
  while (ancestor > 0 && rank_in(environment_of(ancestor)) == rank) ancestor = TaskStat(ancestor).parent();
  if (ancestor <= 0) return;
  own_ = cpus_of(0);
  if (!own_.empty()) move_to(cpus_of(ancestor));
}

LaunchersCpus::~LaunchersCpus() { move_to(own_); }

bool is_first_on_node(const std::string& key) {
  // An abstract socket's name needs no folder, and cannot outlast its process. Nothing listens on it.
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path + 1, sizeof address.sun_path - 1, "rafter-{}-{:x}", getuid(),
                   std::hash<std::string>{}(key));
  const int name_holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return bind(name_holder, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno != EADDRINUSE;
}

}  // namespace rafter::ranks
