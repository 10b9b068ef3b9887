#pragma once

#include <string>
#include <string_view>

namespace rafter::html {

// A page that holds one of our own SVG documents, and nothing else.
std::string picture_page(std::string_view svg_document);

}  // namespace rafter::html
