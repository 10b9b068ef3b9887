#include "report/html/report_page.hpp"

#include "report/svg/roofline_svg.hpp"

namespace rafter::html {
namespace {

std::string page_around(const std::string& picture) {
  return "<!doctype html>\n<meta charset=\"utf-8\">\n<title>Rafter</title>\n" +
         picture.substr(picture.find("<svg"));
}

}  // namespace

std::string report_page(const Machine& machine) { return page_around(svg::roofline_svg(machine)); }
std::string report_page(const Profile& profile) { return page_around(svg::roofline_svg(profile)); }

}  // namespace rafter::html
