#include "profile/rows/iteration.hpp"

#include <algorithm>
#include <set>

#include "profile/rows/data_flow.hpp"

namespace rafter::profile {
namespace {

class IterationReader {
 public:
  explicit IterationReader(std::span<const Operation> iteration)
      : operations_(iteration), flow_(data_flow_of(iteration)), users_(iteration.size()) {
    for (int i = 0; i < std::ssize(iteration); ++i) {
      for (const Source& source : flow_.nodes[i].sources) {
        users_[source.operation].insert(i);
        if (source.is_carried) carriers_.insert(source.operation);
      }
    }
  }

  IterationFacts read() {
    for (int i = 0; i < std::ssize(operations_); ++i) {
      count_access(i);
      count_work(i);
    }
    facts_.loop.instructions = static_cast<int>(operations_.size());
    facts_.loop.branches = std::max(facts_.loop.branches - 1, 0);
    find_chains();
    return facts_;
  }

 private:
  using Kind = Operation::Kind;
  using Source = DataFlow::Source;
  // An operation on a cycle, and how the cycle reaches it.
  struct Link {
    int operation = 0;
    Source source;
  };

  void count_access(int index) {
    const auto& access = operations_[index].access;
    if (!access) return;
    InnerLoop& loop = facts_.loop;
    const int accesses = access->loads + access->stores;
    loop.loads += access->loads;
    loop.stores += access->stores;
    if (flow_.nodes[index].walk == DataFlow::Walk::fixed) loop.fixed_accesses += accesses;
    if (flow_.nodes[index].walk == DataFlow::Walk::scattered) loop.scattered_accesses += accesses;
  }

  void count_work(int index) {
    const Operation& operation = operations_[index];
    InnerLoop& loop = facts_.loop;
    loop.flops += operation.flops;
    loop.arithmetic += operation.flops > 0;
    loop.branches += operation.kind == Kind::branch;
    loop.calls += operation.kind == Kind::call;
    loop.unseen_calls += operation.kind == Kind::call && !operation.outputs.empty();
    loop.square_roots += operation.kind == Kind::square_root;
    loop.fusable_multiplies += operation.kind == Kind::add && takes_lone_product(index);
    loop.integer_divisions += operation.kind == Kind::integer_divide && has_invariant_divisor(index);
    if (operation.kind != Kind::divide) return;
    ++loop.divisions;
    if (has_invariant_divisor(index)) {
      ++loop.invariant_divisions;
    } else if (const Source* divisor = key_source(index)) {
      loop.repeated_divisions += !divisors_.insert(origin_of(divisor->operation)).second;
    }
  }

  const Source* key_source(int index) const {
    const auto& sources = flow_.nodes[index].sources;
    const auto found = std::ranges::find_if(sources, [&](const Source& source) {
      return source.way != Source::Way::address && source.input == operations_[index].key_input;
    });
    return found == sources.end() ? nullptr : &*found;
  }

  bool has_invariant_divisor(int index) const {
    if (const Source* divisor = key_source(index)) return flow_.nodes[divisor->operation].is_invariant;
    return operations_[index].key_input != Operation::in_memory || flow_.nodes[index].loads_invariant;
  }

  // Where a value was made, before it was copied from register to register.
  int origin_of(int index) const {
    const auto& sources = flow_.nodes[index].sources;
    const bool is_copy =
        operations_[index].kind == Kind::move && !operations_[index].access && !sources.empty();
    return is_copy && !sources.back().is_carried ? origin_of(sources.back().operation) : index;
  }

  bool takes_lone_product(int add) const {
    return std::ranges::any_of(flow_.nodes[add].sources, [&](const Source& source) {
      const int origin = origin_of(source.operation);
      return operations_[origin].kind == Kind::multiply && users_[origin].size() == 1 &&
             users_[source.operation].size() == 1;
    });
  }

  // Only to tell the slowest cycle; the time model has its own figures.
  int rough_cycles(const Link& link) const {
    const int load = link.source.way == Source::Way::value ? 0 : 5;
    const Kind kind = operations_[link.operation].kind;
    if (kind == Kind::move) return load;
    if (kind == Kind::divide || kind == Kind::square_root || kind == Kind::integer_divide) return load + 14;
    return load + (operations_[link.operation].flops > 0 ? 4 : 1);
  }

  // The slowest way from an operation's result to the same operation an iteration later. Empty without one.
  std::vector<Link> cycle_through(int carrier) const {
    std::vector<int> cycles(carrier + 1, -1);
    std::vector<Source> best(carrier + 1);
    for (int i = 0; i <= carrier; ++i) {
      for (const Source& source : flow_.nodes[i].sources) {
        const auto& access = operations_[i].access;
        if (source.way == Source::Way::address && !access->loads) continue;
        const int before = !source.is_carried            ? cycles[source.operation]
                           : source.operation == carrier ? 0
                                                         : -1;
        if (before < 0 || before + rough_cycles({i, source}) <= cycles[i]) continue;
        cycles[i] = before + rough_cycles({i, source});
        best[i] = source;
      }
    }
    std::vector<Link> links;
    if (cycles[carrier] < 0) return links;
    for (int i = carrier; links.empty() || !links.back().source.is_carried; i = best[i].operation)
      links.push_back({i, best[i]});
    return links;
  }

  // A counter, a pointer that steps, or a sum of integers.
  bool only_counts(std::span<const Link> cycle) const {
    return std::ranges::all_of(cycle, [&](const Link& link) {
      const Operation& operation = operations_[link.operation];
      return (operation.result || operation.kind == Kind::integer_vector_add ||
              operation.kind == Kind::move) &&
             link.source.way == Source::Way::value;
    });
  }

  bool is_reduction(std::span<const Link> cycle) const {
    std::set<Kind> kinds;
    for (const auto& [index, source] : cycle) {
      const Operation& operation = operations_[index];
      const bool accumulates = operation.kind == Kind::fused && source.input == operation.key_input &&
                               std::ranges::count(operation.inputs, source.input) <= 1;
      if (source.way == Source::Way::address ||
          (source.way == Source::Way::memory && flow_.nodes[index].walk != DataFlow::Walk::fixed))
        return false;
      if (operation.kind != Kind::move) kinds.insert(accumulates ? Kind::add : operation.kind);
      // A sum that is stored to one place all the time is still a sum, and one that is used is a recurrence.
      const auto is_harmless = [&](int user) {
        return std::ranges::count(cycle, user, &Link::operation) > 0 ||
               (operations_[user].kind == Kind::move && flow_.nodes[user].walk == DataFlow::Walk::fixed &&
                users_[user].empty()) ||
               operations_[user].kind == Kind::call;
      };
      if (!std::ranges::all_of(users_[index], is_harmless)) return false;
    }
    return kinds.size() == 1 &&
           (kinds.contains(Kind::add) || kinds.contains(Kind::multiply) || kinds.contains(Kind::extreme));
  }

  Chain chain_of(std::span<const Link> cycle) const {
    Chain chain;
    for (const auto& [index, source] : cycle) {
      chain.loads += source.way != Source::Way::value;
      const Kind kind = operations_[index].kind;
      if (kind == Kind::move) continue;
      if (kind == Kind::add || kind == Kind::extreme) {
        ++chain.adds;
      } else if (kind == Kind::divide || kind == Kind::square_root) {
        ++chain.divisions;
      } else {
        ++(kind == Kind::multiply ? chain.multiplies : kind == Kind::fused ? chain.fmas : chain.others);
      }
    }
    return chain;
  }

  void find_chains() {
    InnerLoop& loop = facts_.loop;
    int slowest_cycles = 0;
    bool all_reduce = true;
    for (const int carrier : carriers_) {
      const std::vector<Link> cycle = cycle_through(carrier);
      if (only_counts(cycle)) continue;
      all_reduce = all_reduce && is_reduction(cycle);
      int cycles = 0, chased = 0;
      for (const Link& link : cycle) {
        cycles += rough_cycles(link);
        chased += link.source.way == Source::Way::address;
      }
      loop.chased_loads = std::max(loop.chased_loads, chased);
      if (cycles <= slowest_cycles) continue;
      slowest_cycles = cycles;
      loop.chain = chain_of(cycle);
      facts_.chain_operation =
          std::ranges::max(cycle, {}, [&](const Link& link) { return rough_cycles(link); }).operation;
    }
    if (loop.chain) loop.chain->is_reduction = all_reduce;
  }

  std::span<const Operation> operations_;
  DataFlow flow_;
  std::vector<std::set<int>> users_;
  std::set<int> carriers_;  // whose results a later iteration uses
  std::set<int> divisors_;
  IterationFacts facts_;
};

}  // namespace

IterationFacts facts_of_iteration(std::span<const Operation> iteration) {
  return IterationReader(iteration).read();
}

}  // namespace rafter::profile
