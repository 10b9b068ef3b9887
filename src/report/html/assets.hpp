#pragma once

#include <string_view>

namespace rafter::html {

// The files of assets/, which CMake joins.
extern const std::string_view style_sheet;
extern const std::string_view script;

}  // namespace rafter::html
