#pragma once

#include <optional>

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/placement.hpp"

namespace rafter {

// A placement's fields are members of its row. Without a placement, each of them is null.
void append_placement(json::Object& row, const std::optional<Placement>& placement);
std::optional<Placement> read_placement(const json::Field& row);

}  // namespace rafter
