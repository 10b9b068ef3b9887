#pragma once

#include <optional>
#include <string>

#include "base/units.hpp"
#include "schema/profile.hpp"

namespace rafter::diagnose {

// The subject of a sentence: "heat.c:41", or "The loop in smooth" without debug information.
// `line` is one within the row, to name in place of its first.
std::string where(const Loop& loop, std::optional<int> line = std::nullopt);
// The same for the middle of a sentence.
std::string where_within(const Loop& loop, std::optional<int> line = std::nullopt);

// "1.6x", "12x".
std::string format_factor(double factor);

// Rounded down to two digits, for a size that the user is to type: "20,000", "96".
std::string format_round(double count);

// "once", "twice", "3 times".
std::string format_times(double times);

bool is_fortran(const Loop& loop);

}  // namespace rafter::diagnose
