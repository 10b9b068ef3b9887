#pragma once

#include <sys/types.h>

#include <optional>

#include "profile/isa.hpp"

namespace rafter::profile {

// A stop makes a blocking `write` and its kin return what they have moved so far, which many programs take
// for an error. Gives the call that moves the next piece, if this one was cut short.
std::optional<isa::SystemCall> rest_of_transfer(pid_t thread, const isa::SystemCall& call);

}  // namespace rafter::profile
