#include <gmock/gmock.h>

#include "base/files.hpp"
#include "compare/rules.hpp"
#include "report/browser.hpp"
#include "report/html/comparison_page.hpp"
#include "report/html/report_page.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::html {
namespace {

using namespace samples;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

// Each test starts a browser, so each is a whole visit.
class InChromium : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!support::Browser::is_installed()) GTEST_SKIP() << "chromium is not installed";
    browser_.emplace();
  }
  void TearDown() override {
    if (browser_) {
      EXPECT_THAT(browser_->complaints(), IsEmpty());
    }
  }

  static std::string point(int row) { return ".point[data-key=row-" + std::to_string(row) + "]"; }
  double point_x(int row) { return browser_->number_of("$('" + point(row) + "').getAttribute('cx')"); }
  double spacing() { return point_x(2) - point_x(1); }
  std::string order() {
    return browser_->value_of("$$('#rows tbody tr:not([hidden])').map(row => row.cells[0].textContent)");
  }

  // In pixels, from the triad's point up to the line of a level.
  double gap_under(const std::string& level) {
    return browser_->number_of(R"(((point, line) => {
        const [x1, y1, x2, y2] = ['x1', 'y1', 'x2', 'y2'].map(name => line[name].baseVal.value);
        return point.cy.baseVal.value - y1 - (point.cx.baseVal.value - x1) * (y2 - y1) / (x2 - x1);
      })($('.point[data-key=row-1]'), $('.slope.)" +
                               level + "'))");
  }

  void expect_chosen(int row, const std::string& function) {
    EXPECT_EQ(browser_->value_of("$$('[aria-selected=true], .point.chosen').map(each => each.dataset.key)"),
              "row-" + std::to_string(row) + ",row-" + std::to_string(row));
    EXPECT_THAT(browser_->text_of("#details"), StartsWith(std::to_string(row) + " " + function + "\n"));
  }

  void tab_to(const std::string& selector) {
    for (int presses = 0; presses < 40; ++presses) {
      browser_->press("Tab");
      if (browser_->value_of("document.activeElement.matches(`" + selector + "`)") == "true") return;
    }
    FAIL() << "Tab does not reach " << selector;
  }

  std::optional<support::Browser> browser_;
};

TEST_F(InChromium, APointStaysThoughItsLevelHasNoRoof) {
  Profile profile = traced_profile();
  std::erase_if(profile.machine.memory, [](const MemoryRoof& roof) { return roof.level != Level::dram; });
  profile.loops[1].traffic->levels.clear();
  browser_->open(report_page(profile));
  EXPECT_EQ(browser_->count_of(point(2)), 1);
}

TEST_F(InChromium, TheMouseChoosesSortsSwitchesAndZooms) {
  support::Browser& page = *browser_;
  Profile profile = traced_profile();
  // The triad then runs at 96% of the highest DRAM line.
  std::erase_if(profile.machine.memory,
                [](const MemoryRoof& roof) { return roof.pattern != Pattern::triad; });
  page.open(report_page(profile));
  expect_chosen(1, "triad");
  EXPECT_THAT(gap_under("DRAM"), ::testing::AllOf(::testing::Gt(0), ::testing::Lt(4)));
  EXPECT_GT(gap_under("L3"), 20);

  page.point_at(point(2));
  EXPECT_THAT(page.text_of("#tip"), HasSubstr("40.0 FLOP/B at DRAM"));
  EXPECT_THAT(page.text_of("tr.hovered"), HasSubstr("dgemm_kernel"));
  page.click(point(2));
  expect_chosen(2, "dgemm_kernel");
  EXPECT_EQ(page.count_of(".ring"), 3);
  page.click("tr[data-key=row-3]");
  expect_chosen(3, "column_sums");
  EXPECT_THAT(page.text_of("#details"), HasSubstr("Swap the two loops"));
  EXPECT_THAT(page.text_of("#details"), Not(HasSubstr("non-temporal")));

  page.click("#rows th:nth-child(4)");
  EXPECT_EQ(order(), "2,1,3,4");
  page.click("#rows th:nth-child(4)");
  EXPECT_EQ(order(), "3,1,2,4") << "a row without a rate stays last";
  page.click("#rows th.name");
  EXPECT_EQ(order(), "3,2,4,1");

  const double at_l1 = point_x(2);
  page.click("input[name=L1]");
  EXPECT_EQ(page.count_of(".slope.L1"), 0);
  EXPECT_EQ(page.count_of(".slope"), 3);
  EXPECT_GT(point_x(2), at_l1) << "it moves to a level that is on";
  const int flats = page.count_of(".flat");
  page.click("input[name='own fp64 scalar']");
  EXPECT_EQ(page.count_of(".flat"), flats - 1);
  page.click("input[name=rings]");
  EXPECT_EQ(page.count_of(".ring"), 6);

  const double fitted = spacing();
  const double triad_x = point_x(1);
  page.turn_wheel_with_ctrl(point(1), -100);
  EXPECT_GT(spacing(), 1.2 * fitted);
  EXPECT_NEAR(point_x(1), triad_x, 1) << "what is under the pointer stays there";
  page.drag("#plot", -30, 0);
  EXPECT_NEAR(point_x(1), triad_x - 30, 2);
  page.click("#zoom-fit");
  EXPECT_NEAR(spacing(), fitted, 0.01);

  page.click(".appendix .findings li:nth-child(2) a");
  expect_chosen(1, "triad");
}

TEST_F(InChromium, TheKeyboardAloneReachesAllOfTwoHundredRows) {
  support::Browser& page = *browser_;
  const std::string html = report_page(crowded_profile(200));
  page.open(html);
  EXPECT_EQ(page.count_of(".point"), 200);
  EXPECT_LT(page.count_of(".labels text"), 25);

  const auto paper = [&] { return page.value_of("getComputedStyle($('.card')).backgroundColor"); };
  const std::string light = paper();
  page.prefer_dark();
  EXPECT_NE(paper(), light);
  tab_to("#theme");
  page.press("Enter");
  EXPECT_EQ(paper(), light);

  tab_to("input[name=L2]");
  page.press(" ");
  EXPECT_EQ(page.count_of(".slope.L2"), 0);

  tab_to("#plot");
  const double fitted = spacing();
  page.press("+");
  EXPECT_NEAR(spacing(), 1.5 * fitted, 0.01);
  const double zoomed_x = point_x(1);
  page.press("ArrowRight");
  EXPECT_LT(point_x(1), zoomed_x);
  page.press("0");
  EXPECT_NEAR(spacing(), fitted, 0.01);

  tab_to("#rows tbody tr");
  page.press("ArrowDown");
  expect_chosen(2, "kernel_2");
  page.press("End");
  expect_chosen(200, "kernel_200");
  EXPECT_EQ(page.value_of("location.hash"), "#row-200");
  page.press("Tab");
  EXPECT_EQ(page.value_of("document.activeElement.id"), "details") << "the rows are one stop";

  page.open(html, "#row-150");
  expect_chosen(150, "kernel_150");
  EXPECT_GT(page.number_of("$('.rows').scrollTop"), 1000);
  tab_to("#filter");
  for (const char* key : {"l", "_", "1", "7"}) page.press(key);
  EXPECT_EQ(page.count_of(".point:not(.dimmed):not(.chosen)"), 11);
  tab_to("#rows th button");
  page.press("Enter");
  EXPECT_EQ(order(), "179,178,177,176,175,174,173,172,171,170,17");

  page.resize(380, 800);
  EXPECT_LE(page.number_of("document.documentElement.scrollWidth"), 380);
  EXPECT_LT(point_x(2), 380) << "the plot is drawn again";
}

TEST_F(InChromium, AComparisonHasArrowsOrASecondMachinesRoofs) {
  support::Browser& page = *browser_;
  const Profile before = traced_profile();
  Profile after = before;
  Loop& mended = after.loops[2];
  mended.seconds = mended.thread_seconds = 0.1;
  mended.traffic->levels[Level::dram] = {960'000'000};
  mended.findings.clear();
  after.loops.erase(after.loops.begin() + 1);
  const compare::Comparison comparison = compare::compare_profiles(before, after);
  page.open(comparison_page(comparison, compare::Gate{.rules = {{compare::Quantity::flops, 0.05}}}));
  EXPECT_THAT(page.text_of(".overview h2"), StartsWith("The gate passed"));
  EXPECT_EQ(page.count_of(".arrow path"), 1) << "the triad has not moved";
  EXPECT_EQ(page.count_of(point(2) + ".gone"), 1);
  page.click("#rows th:nth-child(4)");
  EXPECT_THAT(order(), StartsWith("3,"));
  page.click(point(3));
  expect_chosen(3, "column_sums");
  EXPECT_LT(page.number_of("$('.arrow.chosen circle').getAttribute('cx')"), point_x(3));
  for (const char* part : {"600 ms\t100 ms\t6.00x", "4.00 GB\t960 MB", "No longer found: strided-access"})
    EXPECT_THAT(page.text_of("#details"), HasSubstr(part));

  Machine faster = sample_machine();
  for (MemoryRoof& roof : faster.memory) roof.gbytes_per_s *= 2;
  page.open(comparison_page(compare::compare_machines(before.machine, faster)));
  EXPECT_GT(page.number_of("$('.slope.other.DRAM').getAttribute('x2')"),
            page.number_of("$('.slope.own.DRAM').getAttribute('x2')"));
  page.click("input[name=L2]");
  EXPECT_EQ(page.count_of(".slope"), 6);
  page.click("input[name='other fp32 256-bit FMA']");
  EXPECT_EQ(page.count_of(".flat.other"), 1);
  EXPECT_EQ(page.count_of(".flat.own"), 2);
}

TEST_F(InChromium, NamesStayTextAndSparePagesWork) {
  support::Browser& page = *browser_;
  const std::string name = R"("></script><!--<img src=x>&lt;)";
  const support::ScratchFolder folder;
  replace_file(folder / "<img>.c", "</code></pre><img src=x>\n");
  Profile profile = traced_profile();
  profile.command = profile.notes = {name};
  profile.machine.name = name;
  Loop& loop = profile.loops.front();
  loop.place = {name, folder / "<img>.c", 1};
  loop.module = loop.findings.front().message = loop.callers.front().place.function = name;
  page.open(report_page(profile));
  page.point_at(point(1));
  EXPECT_EQ(page.count_of("img"), 0);
  EXPECT_EQ(page.count_of("script"), 2);
  for (const char* selector :
       {"title", "h1", "#tip", "#rows", "#details h2", "#details .findings", ".calls", ".notes"})
    EXPECT_THAT(page.text_of(selector), HasSubstr(name)) << selector;
  EXPECT_EQ(page.text_of(".source mark"), "</code></pre><img src=x>");
  EXPECT_THAT(page.value_of("$('.labels .picked').textContent"), HasSubstr("></script>"));

  page.open(report_page(sample_machine()));
  EXPECT_EQ(page.count_of(".slope"), 4);
  EXPECT_THAT(page.value_of("$('.labels').textContent"), HasSubstr("fp32 256-bit FMA: 192"));
  EXPECT_EQ(page.count_of("#rows, #details, .point"), 0);

  profile = sample_profile();
  page.open(report_page(profile));
  page.click("input[name=L1]");
  EXPECT_EQ(page.count_of(".point"), 3) << "without traffic, a point belongs to no level";
  profile.machine = {};
  page.open(report_page(profile));
  page.click("tr[data-key=row-2]");
  EXPECT_THAT(page.text_of("main"), HasSubstr("nothing to draw"));
  EXPECT_THAT(page.text_of("#details"), StartsWith("2 dgemm_kernel"));
  page.open(report_page(profile_of({})));
  EXPECT_THAT(page.text_of(".verdict"), HasSubstr("too short"));
}

}  // namespace
}  // namespace rafter::html
