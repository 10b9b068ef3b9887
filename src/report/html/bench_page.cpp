#include "report/html/bench_page.hpp"

#include "report/bench_text.hpp"
#include "report/html/page.hpp"
#include "report/svg/bench_svg.hpp"

namespace rafter::html {
namespace {

Markup ladder_card(const Ladder& ladder, const Bench& bench) {
  Markup content;
  for (const std::string& sentence : report::input_sentences(ladder)) content += Tag("p")(sentence);
  for (const terminal::Table& table : report::ladder_tables(ladder)) content += static_table(table);
  if (ladder.advice) content += Tag("p.verdict")(*ladder.advice);
  svg::Page pictures(report::ladder_title(ladder));
  svg::add_ladder_pictures(pictures, ladder, bench);
  content += Tag("div.scrolls.picture")(Markup::verbatim(pictures.element()));
  if (!ladder.sweep.empty()) content += static_table(report::sweep_table(ladder));
  return card(report::ladder_title(ladder), Tag("div.ladder")(content));
}

}  // namespace

std::string bench_page(const Bench& bench) {
  Page page{.title = "From the naive kernel to the tuned one",
            .summary = {report::bench_summary(bench), report::about_bench()}};
  for (const Ladder& ladder : bench.ladders) page.overview += ladder_card(ladder, bench);
  page.appendix = notes_card(bench.notes);
  return document(page);
}

}  // namespace rafter::html
