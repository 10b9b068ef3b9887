#pragma once

namespace rafter {

enum class Precision { fp16, fp32, fp64, fp80 };

constexpr int element_bits(Precision precision) {
  return precision == Precision::fp80 ? 80 : 16 << static_cast<int>(precision);
}

enum class Level { l1, l2, l3, dram };

}  // namespace rafter
