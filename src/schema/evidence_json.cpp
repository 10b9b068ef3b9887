#include "schema/evidence_json.hpp"

namespace rafter {
namespace {

template <class Record>
using CountField = std::pair<const char*, int Record::*>;

constexpr auto chain_counts = std::to_array<CountField<Chain>>({{"adds", &Chain::adds},
                                                                {"multiplies", &Chain::multiplies},
                                                                {"fmas", &Chain::fmas},
                                                                {"divisions", &Chain::divisions},
                                                                {"loads", &Chain::loads},
                                                                {"others", &Chain::others}});

constexpr auto inner_loop_counts =
    std::to_array<CountField<InnerLoop>>({{"instructions", &InnerLoop::instructions},
                                          {"flops", &InnerLoop::flops},
                                          {"arithmetic", &InnerLoop::arithmetic},
                                          {"loads", &InnerLoop::loads},
                                          {"stores", &InnerLoop::stores},
                                          {"fixed_accesses", &InnerLoop::fixed_accesses},
                                          {"scattered_accesses", &InnerLoop::scattered_accesses},
                                          {"branches", &InnerLoop::branches},
                                          {"calls", &InnerLoop::calls},
                                          {"unseen_calls", &InnerLoop::unseen_calls},
                                          {"fusable_multiplies", &InnerLoop::fusable_multiplies},
                                          {"divisions", &InnerLoop::divisions},
                                          {"invariant_divisions", &InnerLoop::invariant_divisions},
                                          {"repeated_divisions", &InnerLoop::repeated_divisions},
                                          {"square_roots", &InnerLoop::square_roots},
                                          {"integer_divisions", &InnerLoop::integer_divisions},
                                          {"chased_loads", &InnerLoop::chased_loads}});

json::Object chain_json(const Chain& chain) {
  json::Object members{{"line", chain.line}, {"is_reduction", chain.is_reduction}};
  for (const auto& [key, count] : chain_counts) members.push_back({key, chain.*count});
  return members;
}

Chain read_chain(const json::Field& field) {
  Chain chain{.line = field["line"].maybe<int>(), .is_reduction = field["is_reduction"].as<bool>()};
  for (const auto& [key, count] : chain_counts) chain.*count = field[key].as<int>();
  return chain;
}

}  // namespace

json::Object inner_loop_json(const InnerLoop& loop) {
  json::Object iteration;
  for (const auto& [key, count] : inner_loop_counts) iteration.push_back({key, loop.*count});
  return {{"address", loop.address},
          {"line", loop.line},
          {"share", loop.share},
          {"iteration", iteration},
          {"chain", json::maybe_of(loop.chain, chain_json)}};
}

InnerLoop read_inner_loop(const json::Field& field) {
  InnerLoop loop{.address = field["address"].as<uint64_t>(),
                 .line = field["line"].maybe<int>(),
                 .share = field["share"].as<double>(),
                 .chain = field["chain"].maybe(read_chain)};
  for (const auto& [key, count] : inner_loop_counts) loop.*count = field["iteration"][key].as<int>();
  return loop;
}

json::Object thread_spread_json(const ThreadSpread& spread) {
  return {{"count", spread.count},
          {"least_seconds", spread.least_seconds},
          {"greatest_seconds", spread.greatest_seconds}};
}

ThreadSpread read_thread_spread(const json::Field& spread) {
  return {spread["count"].positive<int>(), spread["least_seconds"].as<double>(),
          spread["greatest_seconds"].as<double>()};
}

}  // namespace rafter
