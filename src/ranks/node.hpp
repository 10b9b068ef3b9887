#pragma once

#include <sched.h>

#include <string>
#include <vector>

#include "ranks/launcher.hpp"

namespace rafter::ranks {

std::string own_node();

// Equal for two processes of a node only if they mean the same by a process id; containers may not.
std::string own_pid_space();

// The CPUs that the calling thread may use.
int own_threads();

// A launcher binds a rank to a core or a socket, while the roofs are those of all that the job has on the
// node. This lends the calling thread the CPUs of the nearest ancestor that is not part of the rank.
class LaunchersCpus {
 public:
  explicit LaunchersCpus(const Rank& rank);
  LaunchersCpus(const LaunchersCpus&) = delete;
  LaunchersCpus& operator=(const LaunchersCpus&) = delete;
  ~LaunchersCpus();

 private:
  std::vector<cpu_set_t> own_;  // empty if nothing was changed
};

// True for the first process of this node to ask with this key, for as long as that process lives.
bool is_first_on_node(const std::string& key);

}  // namespace rafter::ranks
