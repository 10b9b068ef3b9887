#pragma once

namespace rafter {

enum class Precision { fp16, fp32, fp64, fp80 };

enum class Level { l1, l2, l3, dram };

}  // namespace rafter
