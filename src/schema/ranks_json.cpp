#include "schema/ranks_json.hpp"

namespace rafter {
namespace {

json::Object lost_rank_json(const LostRank& rank) {
  return {{"rank", rank.number}, {"node", rank.node}, {"fate", rank.fate}, {"exit_status", rank.exit_status}};
}

LostRank read_lost_rank(const json::Field& rank) {
  return {.number = rank["rank"].as<int>(),
          .node = rank["node"].maybe<std::string>(),
          .fate = rank["fate"].as<RankFate>(),
          .exit_status = rank["exit_status"].maybe<int>()};
}

}  // namespace

json::Object rank_spread_json(const RankSpread& spread) {
  return {{"least_seconds", spread.least_seconds},
          {"mean_seconds", spread.mean_seconds},
          {"greatest_seconds", spread.greatest_seconds},
          {"least_rank", spread.least_rank},
          {"greatest_rank", spread.greatest_rank},
          {"count", spread.count},
          {"nodes", spread.nodes}};
}

RankSpread read_rank_spread(const json::Field& spread) {
  return {.least_seconds = spread["least_seconds"].as<double>(),
          .mean_seconds = spread["mean_seconds"].as<double>(),
          .greatest_seconds = spread["greatest_seconds"].as<double>(),
          .least_rank = spread["least_rank"].as<int>(),
          .greatest_rank = spread["greatest_rank"].as<int>(),
          .count = spread["count"].positive<int>(),
          .nodes = spread["nodes"].positive<int>()};
}

json::Object ranks_json(const Ranks& ranks) {
  return {{"count", ranks.count},
          {"profiled", ranks.profiled},
          {"nodes", ranks.nodes},
          {"lost", json::list_of(ranks.lost, lost_rank_json)},
          {"not_profiled", json::list_of(ranks.not_profiled)}};
}

Ranks read_ranks(const json::Field& ranks) {
  return {.count = ranks["count"].as<int>(),
          .profiled = ranks["profiled"].as<int>(),
          .nodes = ranks["nodes"].as<int>(),
          .lost = ranks["lost"].list(read_lost_rank),
          .not_profiled = ranks["not_profiled"].list<int>()};
}

}  // namespace rafter
