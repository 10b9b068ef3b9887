#pragma once

#include <optional>

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/work.hpp"

namespace rafter {

// Counts are members of the row that they belong to. Without work, each of them is null.
void append_work(json::Object& row, const std::optional<Work>& work);
std::optional<Work> read_work(const json::Field& row);

}  // namespace rafter
