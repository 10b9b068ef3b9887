#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace rafter::report {

// Any bytes as printable text for SVG and HTML, between tags or in an attribute's double quotes.
inline std::string xml_text(std::string_view text) {
  std::string markup;
  for (const char character : printable(text)) {
    switch (character) {
      case '&':
        markup += "&amp;";
        break;
      case '<':
        markup += "&lt;";
        break;
      case '>':
        markup += "&gt;";
        break;
      case '"':
        markup += "&quot;";
        break;
      default:
        markup += character;
    }
  }
  return markup;
}

}  // namespace rafter::report
