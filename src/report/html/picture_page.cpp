#include "report/html/picture_page.hpp"

#include <fmt/core.h>

namespace rafter::html {

std::string picture_page(std::string_view svg_document) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Rafter</title>\n"
      "<style>svg {{ display: block; margin: auto; max-width: 100%; height: auto }}</style>\n{}</html>\n",
      svg_document.substr(svg_document.find("<svg")));
}

}  // namespace rafter::html
