#pragma once

#include "schema/evidence.hpp"
#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"

namespace rafter {

json::Object inner_loop_json(const InnerLoop& loop);
InnerLoop read_inner_loop(const json::Field& field);

json::Object thread_spread_json(const ThreadSpread& spread);
ThreadSpread read_thread_spread(const json::Field& spread);

}  // namespace rafter
