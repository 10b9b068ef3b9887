#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "report/any_profile.hpp"
#include "report/chart.hpp"
#include "report/svg/label_layout.hpp"
#include "report/svg/roofline_svg.hpp"

namespace rafter::svg {
namespace {

using namespace samples;
using ::testing::HasSubstr;
using ::testing::Not;

// Enough of XML for what Drawing writes: tags nest, entities are known, and every coordinate is a number.
bool is_well_formed(std::string_view xml) {
  std::vector<std::string_view> open;
  for (size_t at = xml.find("<svg"); (at = xml.find_first_of("<>&", at)) != std::string_view::npos; ++at) {
    const std::string_view rest = xml.substr(at);
    if (rest.starts_with("&amp;") || rest.starts_with("&lt;") || rest.starts_with("&gt;") ||
        rest.starts_with("&quot;"))
      continue;
    if (rest.front() != '<') return false;
    const std::string_view tag = rest.substr(1, rest.find('>') - 1);
    if (tag.find("nan") != std::string_view::npos || tag.find("inf") != std::string_view::npos) return false;
    if (tag.starts_with('/')) {
      if (open.empty() || open.back() != tag.substr(1)) return false;
      open.pop_back();
    } else if (!tag.ends_with('/')) {
      open.push_back(tag.substr(0, tag.find(' ')));
    }
    at += tag.size() + 1;
  }
  return open.empty();
}

TEST(Chart, AxesAreLogarithmic) {
  constexpr report::Axis axis{0.1, 1000};
  EXPECT_DOUBLE_EQ(axis.position(10), 0.5);
  EXPECT_THAT(axis.decades(), ::testing::ElementsAre(0.1, 1, 10, 100, 1000));
}

TEST(Chart, HasTheRoofsOfThePointsPrecisionAndThreads) {
  const Profile profile = profile_of({sample_loop(
      "f",
      {.gflops = 50, .flop_class = {Precision::fp32, 256}, .load_gbytes_per_s = 25, .concurrency = 1.8})});
  const report::Chart chart = report::chart_of(profile);
  EXPECT_EQ(chart.flats.front().label, "fp32 256-bit FMA");
  EXPECT_DOUBLE_EQ(chart.flats.front().gflops, 192);
  EXPECT_DOUBLE_EQ(chart.slopes.back().gbytes_per_s, 45);
  EXPECT_DOUBLE_EQ(chart.points.at(0).intensity, 2);
}

TEST(Chart, PointsAndRoofsCountTheSameBytes) {
  const Profile profile = traced_profile();
  const report::Chart chart = report::chart_of(profile);
  // 2.88 GFLOP over 46.08 GB of traffic, where the core moves 34.56 GB.
  EXPECT_EQ(chart.points.at(0).level, Level::dram);
  EXPECT_DOUBLE_EQ(chart.points.at(0).intensity, 0.0625);
  EXPECT_EQ(chart.points.at(1).level, Level::l1);
  EXPECT_DOUBLE_EQ(chart.points.at(1).levels.back().intensity, 40);

  Machine machine = profile.machine;
  std::erase_if(machine.memory, [](const MemoryRoof& roof) { return roof.pattern != Pattern::triad; });
  EXPECT_DOUBLE_EQ(report::chart_of(machine, chart.points).slopes.back().gbytes_per_s, 24);
  const Profile untraced = sample_profile();
  EXPECT_DOUBLE_EQ(report::chart_of(machine, report::points_of(untraced.loops)).slopes.back().gbytes_per_s,
                   18);
}

TEST(Chart, ARowWithoutTrafficAtItsLevelMovesInwards) {
  Loop triad = traced_profile().loops.front();
  triad.traffic->levels[Level::dram] = {};
  EXPECT_EQ(report::point_of(triad, 1)->level, Level::l3);
  triad.traffic.reset();
  EXPECT_EQ(report::point_of(triad, 1)->level, Level::l1);
}

TEST(Svg, ShowsARowAtEachOfItsLevels) {
  const std::string picture = roofline_svg(traced_profile());
  for (const char* part :
       {">0.0625 at DRAM<", ">2 at L2: 2.00 FLOP/B<", ">2 at DRAM: 40.0 FLOP/B<", "simulated traffic"})
    EXPECT_THAT(picture, HasSubstr(part));
}

RC_GTEST_PROP(Chart, HoldsEveryPointEvenAboveTheRoofs, ()) {
  const Profile profile = any_profile();
  const report::Chart chart = report::chart_of(profile);
  for (const report::Point& point : chart.points) {
    RC_ASSERT(point.intensity > chart.intensity.least && point.intensity < chart.intensity.most);
    RC_ASSERT(point.gflops > chart.gflops.least && point.gflops < chart.gflops.most);
  }
}

TEST(Svg, LabelsRoofsCeilingsAndPoints) {
  Profile profile = sample_profile();
  model::place_loops(profile);
  const std::string picture = roofline_svg(profile);
  for (const char* label : {">DRAM 30.0 GB/s<", ">L1 288 GB/s<", ">fp64 256-bit FMA: 48.0<",
                            ">fp64 scalar: 6.00<", ">1 triad<", ">2 dgemm_kernel<", ">96% of DRAM<"}) {
    EXPECT_THAT(picture, HasSubstr(label));
  }
}

TEST(Svg, AMachineAloneShowsAllItsThreads) {
  const std::string picture = roofline_svg(sample_machine());
  EXPECT_TRUE(is_well_formed(picture));
  EXPECT_THAT(picture, HasSubstr(">fp32 256-bit FMA: 192<"));
  EXPECT_THAT(picture, HasSubstr(">fp64 256-bit FMA + add: 144<"));
  EXPECT_THAT(roofline_svg(Machine{}), HasSubstr("nothing to draw"));
}

TEST(Svg, MarkupInANameStaysText) {
  const std::string picture = roofline_svg(profile_of({sample_loop("<b>&\x01", {.gflops = 1})}));
  EXPECT_THAT(picture, HasSubstr("&lt;b&gt;&amp;\\x01"));
  EXPECT_THAT(picture, Not(HasSubstr("<b>")));
}

RC_GTEST_PROP(Svg, IsWellFormedWhateverTheNames, ()) {
  std::string picture = roofline_svg(any_profile());
  RC_ASSERT(is_well_formed(picture));
  std::erase(picture, '\n');
  RC_ASSERT(printable(picture) == picture);
}

TEST(LabelLayout, LabelsOfOneSpotKeepApartAndInside) {
  constexpr Box frame{0, 0, 600, 400};
  LabelLayout layout(frame);
  std::vector<Box> boxes;
  for (int i = 0; i < 10; ++i) {
    const Box box = layout.place_near({590, 10}, 5, 80, 14).value();
    EXPECT_TRUE(frame.contains(box));
    for (const Box& earlier : boxes) EXPECT_FALSE(box.overlaps(earlier));
    boxes.push_back(box);
  }
}

TEST(LabelLayout, CloseHeightsSpreadAroundTheirMiddle) {
  EXPECT_THAT(spread_out({10, 100, 102, 300}, 16), ::testing::ElementsAre(10, 93, 109, 300));
}

}  // namespace
}  // namespace rafter::svg
