#pragma once

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/ranks.hpp"

namespace rafter {

json::Object rank_spread_json(const RankSpread& spread);
RankSpread read_rank_spread(const json::Field& spread);

json::Object ranks_json(const Ranks& ranks);
Ranks read_ranks(const json::Field& ranks);

}  // namespace rafter
