#include "cli/profile_output.hpp"

#include "report/html/report_page.hpp"
#include "report/svg/roofline_svg.hpp"
#include "report/terminal/profile_report.hpp"
#include "report/verdict.hpp"
#include "schema/profile_json.hpp"

namespace rafter::cli {
namespace {

Views views_of(const Profile& profile) {
  return {.terminal = [&](const terminal::Style& style) { return terminal::profile_report(profile, style); },
          .json = [&] { return json::to_text(to_json(profile, report::verdict(profile))); },
          .svg = [&] { return svg::roofline_svg(profile); },
          .html = [&] { return html::report_page(profile); }};
}

}  // namespace

void show_profile(const Profile& profile, const Outputs& outputs) { outputs.show(views_of(profile)); }

void save_profile(const Profile& profile, const Outputs& outputs) { outputs.save(views_of(profile)); }

}  // namespace rafter::cli
