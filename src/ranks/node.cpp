#include "ranks/node.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "base/files.hpp"

namespace rafter::ranks {
namespace {

struct ProcessState {
  char state = 'X';
  pid_t parent = 0;
};

ProcessState state_of(pid_t process) {
  const std::string stat = try_read_file(fmt::format("/proc/{}/stat", process)).value_or("");
  ProcessState result;
  // The name before these fields may itself hold brackets and spaces.
  std::istringstream(stat.substr(stat.rfind(')') + 1)) >> result.state >> result.parent;
  return result;
}

bool is_part_of(pid_t process, const Rank& rank) {
  std::istringstream entries(try_read_file(fmt::format("/proc/{}/environ", process)).value_or(""));
  std::vector<std::string> environment;
  for (std::string entry; std::getline(entries, entry, '\0');) environment.push_back(entry);
  return rank_in(environment) == rank;
}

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

bool has_ended(pid_t process) {
  const char state = state_of(process).state;
  return state == 'Z' || state == 'X';
}

LaunchersCpus::LaunchersCpus(const Rank& rank) {
  pid_t ancestor = getppid();
  while (ancestor > 0 && is_part_of(ancestor, rank)) ancestor = state_of(ancestor).parent;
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
