#pragma once

#include <functional>
#include <string>

namespace rafter::probe {

// Runs `job` in a forked copy of this process, so that whatever memory it touches never counts as the
// caller's. What it throws is thrown here. The child does not outlive the caller, who must have no other
// threads.
std::string run_in_child(const std::function<std::string()>& job);

}  // namespace rafter::probe
