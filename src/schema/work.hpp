#pragma once

#include <compare>
#include <cstdint>
#include <map>

#include <algorithm>
#include "schema/quantities.hpp"

namespace rafter {

struct FlopClass {
  Precision precision = Precision::fp64;
  int vector_bits = 0;  // the element's own width for scalar code

  bool is_scalar() const { return vector_bits <= element_bits(precision); }
  auto operator<=>(const FlopClass&) const = default;
};

// What a piece of code did, counted by the rules of docs/method.md.
struct Work {
  uint64_t instructions = 0;
  std::map<FlopClass, uint64_t> flops_by_class;
  uint64_t fma_flops = 0;       // the part of the FLOPs done by fused multiply-adds
  uint64_t division_flops = 0;  // the part done by divisions and square roots
  uint64_t min_max_ops = 0;     // this and the next two are per lane, and are not FLOPs
  uint64_t compare_ops = 0;
  uint64_t convert_ops = 0;
  uint64_t load_bytes = 0;
  uint64_t store_bytes = 0;
  uint64_t non_temporal_bytes = 0;  // the part of store_bytes that bypasses the caches

  uint64_t flops() const {
    uint64_t sum = 0;
    for (const auto& [flop_class, count] : flops_by_class) sum += count;
    return sum;
  }
  uint64_t core_bytes() const { return load_bytes + store_bytes; }

  // The stray FLOPs of integer code do not make it numerical.
  bool is_numerical() const { return flops() > instructions / 100; }

  void add(const Work& other, uint64_t times = 1) {
    if (times == 0) return;
    instructions += other.instructions * times;
    for (const auto& [flop_class, count] : other.flops_by_class) flops_by_class[flop_class] += count * times;
    fma_flops += other.fma_flops * times;
    division_flops += other.division_flops * times;
    min_max_ops += other.min_max_ops * times;
    compare_ops += other.compare_ops * times;
    convert_ops += other.convert_ops * times;
    load_bytes += other.load_bytes * times;
    store_bytes += other.store_bytes * times;
    non_temporal_bytes += other.non_temporal_bytes * times;
  }

  // For an estimate.
  Work scaled(double factor) const {
    Work result = *this;
    const auto scale = [&](uint64_t& count) {
      count = static_cast<uint64_t>(static_cast<double>(count) * factor);
    };
    for (auto& [flop_class, count] : result.flops_by_class) scale(count);
    for (uint64_t* count : {&result.instructions, &result.fma_flops, &result.division_flops,
                            &result.min_max_ops, &result.compare_ops, &result.convert_ops, &result.load_bytes,
                            &result.store_bytes, &result.non_temporal_bytes}) {
      scale(*count);
    }
    result.fma_flops = std::min(result.fma_flops, result.flops());
    result.division_flops = std::min(result.division_flops, result.flops());
    return result;
  }

  bool operator==(const Work&) const = default;
};

}  // namespace rafter
