#pragma once

namespace rafter::compare {

inline constexpr auto comparison_format = "rafter.comparison";
inline constexpr auto machine_comparison_format = "rafter.machine-comparison";
inline constexpr auto scale_comparison_format = "rafter.scale-comparison";
inline constexpr auto gpu_comparison_format = "rafter.gpu-comparison";
inline constexpr int comparison_version = 1;  // of all four

}  // namespace rafter::compare
