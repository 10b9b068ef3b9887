#pragma once

#include <optional>
#include <string>

#include "probe/cpu/host.hpp"
#include "probe/cpu/roofs.hpp"
#include "schema/machine.hpp"

namespace rafter::probe {

// The few roofs that stand for the rest, and that can be measured again quickly and in little memory.
Roofs roofs_to_check(const Machine& machine);

// Those of `cached` that `fresh` contradicts.
Roofs drifted_roofs(const Roofs& cached, const Roofs& fresh);

// A sentence that names each of the drifted roofs with its old and its new figure.
std::string describe_drift(const Roofs& drifted, const Roofs& fresh);

// Measures a few roofs again, in well under half a second. Returns a sentence if they no longer hold.
std::optional<std::string> check_roofs(const Host& host, const Machine& machine);

}  // namespace rafter::probe
