#pragma once

#include <array>
#include <ctime>
#include <string>

namespace rafter {

// ISO 8601, in UTC and to the second. Such texts sort as their times do.
inline std::string format_utc(std::time_t time) {
  std::tm parts{};
  std::array<char, 64> text{};
  gmtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace rafter
