#pragma once

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/profile.hpp"

namespace rafter {

json::Object region_json(const Region& region);
Region read_region(const json::Field& row);

json::Object limit_json(const Limit& limit);
Limit read_limit(const json::Field& limit);

}  // namespace rafter
