#include "profile/rows/data_flow.hpp"

#include <algorithm>
#include <cstdlib>

namespace rafter::profile {
namespace {

using FlowSource = DataFlow::Source;

// Follows addresses as sums of what the registers held when the iteration began. The result of any other
// operation is a name of its own, below zero.
class AddressWalks {
 public:
  explicit AddressWalks(std::span<const Operation> iteration) : addresses_(iteration.size()) {
    for (int i = 0; i < std::ssize(iteration); ++i) {
      const Operation& operation = iteration[i];
      if (operation.access) addresses_[i] = now(operation.access->address);
      const Linear unknown{{{-1 - i, 1}}};
      const Linear result = operation.result ? now(*operation.result) : unknown;
      for (const int output : operation.outputs)
        values_[output] = output == operation.outputs.front() ? result : unknown;
    }
    // A pointer that is reloaded from the same place each time, as a spilled one is, stays the same.
    for (int i = 0; i < std::ssize(iteration); ++i) {
      const Operation& operation = iteration[i];
      if (operation.kind != Operation::Kind::move || !operation.access || stride_of(i) != 0) continue;
      bool is_stored = false;
      for (int other = 0; other < std::ssize(iteration); ++other)
        is_stored |= iteration[other].access && iteration[other].access->stores && distance(other, i) == 0;
      if (!is_stored) reloaded_.push_back(-1 - i);
    }
  }

  // From one iteration to the next. Nothing unless it is a constant.
  std::optional<int64_t> stride_of(int operation) const {
    Linear stride;
    for (const auto& [name, factor] : addresses_[operation].factors) {
      if (name < 0 && std::ranges::count(reloaded_, name) == 0) return std::nullopt;
      const auto last = values_.find(name);
      if (last == values_.end()) continue;
      stride.add(last->second, factor);
      stride.add({{{name, -1}}}, factor);
    }
    return stride.factors.empty() ? std::optional(stride.constant) : std::nullopt;
  }

  // By which the first address lies beyond the second, if that is a constant.
  std::optional<int64_t> distance(int first, int second) const {
    if (addresses_[first].factors != addresses_[second].factors) return std::nullopt;
    return addresses_[first].constant - addresses_[second].constant;
  }

 private:
  Linear now(const Linear& sum) const {
    Linear value{.constant = sum.constant};
    for (const auto& [name, factor] : sum.factors) {
      const auto known = values_.find(name);
      value.add(known == values_.end() ? Linear{{{name, 1}}} : known->second, factor);
    }
    return value;
  }

  std::vector<Linear> addresses_;
  std::map<int, Linear> values_;
  std::vector<int> reloaded_;
};

DataFlow::Walk walk_of(int index, std::span<const Operation> iteration, const AddressWalks& walks) {
  const auto stride = walks.stride_of(index);
  if (!stride) return DataFlow::Walk::scattered;
  if (*stride == 0) return DataFlow::Walk::fixed;
  // The accesses of an unrolled loop fill its step together.
  int64_t bytes = 0;
  for (int other = 0; other < std::ssize(iteration); ++other) {
    const auto distance = iteration[other].access ? walks.distance(other, index) : std::nullopt;
    if (distance && std::abs(*distance) < std::abs(*stride)) bytes += iteration[other].access->bytes;
  }
  return bytes >= std::abs(*stride) ? DataFlow::Walk::dense : DataFlow::Walk::scattered;
}

// The latest store, of this iteration or of the last few, to the place that an operation loads.
std::optional<FlowSource> store_before(int load, std::span<const Operation> iteration,
                                       const AddressWalks& walks) {
  const auto stride = walks.stride_of(load);
  const int most_iterations = stride ? 8 : 0;
  for (int back = 0; back <= most_iterations; ++back) {
    for (int store = back == 0 ? load - 1 : static_cast<int>(iteration.size()) - 1; store >= 0; --store) {
      const auto& access = iteration[store].access;
      if (access && access->stores && walks.distance(store, load) == back * stride.value_or(0))
        return FlowSource{store, FlowSource::Way::memory, Operation::in_memory, back > 0};
    }
  }
  return std::nullopt;
}

void link_registers(std::span<const Operation> iteration, DataFlow& flow) {
  std::map<int, int> writers;
  for (int i = 0; i < std::ssize(iteration); ++i) {
    for (const int output : iteration[i].outputs) writers[output] = i;
  }
  for (int i = 0; i < std::ssize(iteration); ++i) {
    const auto link = [&](int input, FlowSource::Way way) {
      if (const auto writer = writers.find(input); writer != writers.end())
        flow.nodes[i].sources.push_back({writer->second, way, input, writer->second >= i});
    };
    for (const int input : iteration[i].inputs) link(input, FlowSource::Way::value);
    if (const auto& access = iteration[i].access) {
      for (const auto& [name, factor] : access->address.factors) link(name, FlowSource::Way::address);
    }
    for (const int output : iteration[i].outputs) writers[output] = i;
  }
}

}  // namespace

DataFlow data_flow_of(std::span<const Operation> iteration) {
  DataFlow flow{std::vector<DataFlow::Node>(iteration.size())};
  link_registers(iteration, flow);
  const AddressWalks walks(iteration);
  for (int i = 0; i < std::ssize(iteration); ++i) {
    DataFlow::Node& node = flow.nodes[i];
    const auto& access = iteration[i].access;
    const bool loads = access && access->loads;
    if (access) node.walk = walk_of(i, iteration, walks);
    const auto store = loads ? store_before(i, iteration, walks) : std::nullopt;
    if (store) node.sources.push_back(*store);
    node.loads_invariant = loads && node.walk == DataFlow::Walk::fixed && !store;
    const auto stays = [&](const FlowSource& source) {
      return source.way == FlowSource::Way::address ||
             (!source.is_carried && flow.nodes[source.operation].is_invariant);
    };
    node.is_invariant = iteration[i].kind != Operation::Kind::call && (!loads || node.loads_invariant) &&
                        std::ranges::all_of(node.sources, stays);
  }
  return flow;
}

}  // namespace rafter::profile
