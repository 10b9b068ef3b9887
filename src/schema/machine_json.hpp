#pragma once

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/machine.hpp"

namespace rafter {

inline constexpr const char* machine_format = "rafter.machine";
inline constexpr int machine_version = 1;

// A whole `rafter.machine` document, which other documents embed as it is.
json::Value to_json(const Machine& machine);

// Needs only the roofs, so that a machine can be written by hand. Throws UserError for a damaged or newer
// one.
Machine machine_from_json(const json::Field& document);

}  // namespace rafter
