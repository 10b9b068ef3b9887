#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/files.hpp"
#include "report/any_profile.hpp"
#include "report/html/markup.hpp"
#include "report/html/report_page.hpp"
#include "report/html/source_files.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::html {
namespace {

using namespace samples;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Markup, TextIsEscapedInContentAndInAttributes) {
  EXPECT_EQ(Tag("td.name.faint").with("title", "\"<\n")("a<b>&", Tag("i")()).html(),
            R"(<td class="name faint" title="&quot;&lt;\n">a&lt;b&gt;&amp;<i></i></td>)");
}

TEST(ReportPage, ShowsTrafficCallersAndWhyEitherIsMissing) {
  const std::string page = report_page(traced_profile());
  for (const char* part :
       {"34.6 GB read, \u2193 11.5 GB written", "0.0625 FLOP/B \u00b7 23.0 GB/s", "96% of roof",
        "2.00-6.00 GB", "main (main.c:40)", "65.5 k page faults", "The cached roofs",
        "This row was not counted", "/src/solver.c was not found", "libblas.so.3 has no debug information"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
}

TEST(ReportPage, RanksFindingsByTheTimeThatTheySave) {
  const std::string page = report_page(traced_profile());
  const size_t list = page.find("Findings, by the time");
  EXPECT_LT(page.find("strided-access", list), page.find("write-allocate", list));
  EXPECT_NE(page.find("write-allocate", list), std::string::npos);
}

TEST(ReportPage, ShowsTheSpreadOverRanks) {
  Profile profile = traced_profile();
  EXPECT_THAT(report_page(profile), Not(HasSubstr("Time per rank")));
  profile.ranks = {4, 4};
  profile.loops.front().ranks = {1, 1.25, 2, 3, 1, 4};
  EXPECT_THAT(report_page(profile), HasSubstr("Greatest, rank 1"));
  EXPECT_THAT(report_page(profile), HasSubstr(">1.60<"));
}

TEST(ReportPage, SumsTheRowsBeyondAThousand) {
  const std::string page = report_page(crowded_profile(1005));
  EXPECT_THAT(page, HasSubstr(">5 more rows<"));
  EXPECT_THAT(page, Not(HasSubstr("kernel_1001")));
}

RC_GTEST_PROP(ReportPage, HoldsNoMarkupOfTheNamesAndNoBrokenNumber, ()) {
  const std::string page = report_page(any_profile());
  for (const char* part : {"<&", ":nan", ":inf", "\"nan\"", "\"inf\"", ",null", "[null"})
    RC_ASSERT(page.find(part) == std::string::npos);
}

class Source : public ::testing::Test {
 protected:
  Excerpt excerpt_at(const std::string& path, int line, std::optional<int> last_line = {}) {
    loop_.place = {"f", path, line};
    loop_.last_line = last_line;
    return SourceFiles().excerpt(loop_, profile_);
  }
  Excerpt excerpt_of(const std::string& content, int line = 1, std::optional<int> last_line = {}) {
    replace_file(path_, content);
    return excerpt_at(path_, line, last_line);
  }

  support::ScratchFolder folder_;
  std::string path_ = folder_ / "solver.c";
  Loop loop_;
  Profile profile_;
};

TEST_F(Source, IsTheLoopWithThreeLinesAround) {
  const Excerpt excerpt = excerpt_of("1\n  2\n  3\n\n  for\n\t  6\n  7\n  8\n  9\n10\n", 5, 6);
  EXPECT_THAT(excerpt.lines, ElementsAre("2", "3", "", "for", "    6", "7", "8", "9"));
  EXPECT_EQ(std::tuple(excerpt.first_line, excerpt.first_marked, excerpt.last_marked), std::tuple(2, 5, 6));
  EXPECT_EQ(excerpt.caveat, "");
}

TEST_F(Source, ReadsAlikeHoweverItWasSaved) {
  using namespace std::string_literals;
  for (const std::string& content : {"a\n\xc3\xa9\n"s,
                                     "\xef\xbb\xbf"
                                     "a\r\n\xc3\xa9"s,
                                     "a\r\xe9\r"s, "\fa\r\n\xe9\r\n"s,
                                     "\xff\xfe"
                                     "a\0\r\0\n\0\xe9\0"s,
                                     "\0a\0\n\0\xe9"s}) {
    EXPECT_THAT(excerpt_of(content).lines, ElementsAre("a", "\u00e9"));
  }
}

TEST_F(Source, IsBoundedInLengthAndWidth) {
  const Excerpt excerpt = excerpt_of(std::string(100'000, 'x') + std::string(500, '\n'), 1, INT32_MAX);
  EXPECT_EQ(excerpt.lines.size(), 60);
  EXPECT_EQ(excerpt.lines.front(), std::string(240, 'x') + "\u2026");
  EXPECT_EQ(excerpt.last_marked, 500);
}

TEST_F(Source, SaysWhyThereIsNone) {
  const auto expect_none = [](const Excerpt& excerpt, const char* why) {
    EXPECT_THAT(excerpt.lines, IsEmpty());
    EXPECT_THAT(excerpt.caveat, HasSubstr(why));
  };
  expect_none(excerpt_at(path_, 1), "solver.c was not found");
  expect_none(excerpt_at(folder_.path(), 1), "not a regular file");
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  expect_none(excerpt_at(folder_ / "pipe", 1), "not a regular file");
  expect_none(excerpt_of(""), "is empty");
  expect_none(excerpt_of(std::string("\177ELF\2\1\0\0", 8)), "not a text file");
  expect_none(excerpt_of("a\nb\n", 3), "it has 2 lines, and this row was at line 3");
  std::filesystem::resize_file(path_, uint64_t{1} << 32);
  expect_none(excerpt_at(path_, 1), "larger than 16 MiB");
  expect_none(excerpt_at(path_, 0), "Build it with -g");
}

TEST_F(Source, IsShownWithAWarningIfItChangedSince) {
  profile_.recorded_at = "2001-01-01T00:00:00Z";
  EXPECT_THAT(excerpt_of("a\n").caveat, HasSubstr("modified after the profile was made"));
  EXPECT_THAT(excerpt_of("a\n").lines, ElementsAre("a"));
  profile_.recorded_at = "2999-01-01T00:00:00Z";
  EXPECT_EQ(excerpt_of("a\n").caveat, "");

  loop_.module = folder_ / "solver";
  replace_file(loop_.module, "");
  std::filesystem::last_write_time(loop_.module,
                                   std::filesystem::last_write_time(path_) - std::chrono::hours(1));
  EXPECT_THAT(excerpt_of("a\n").caveat, HasSubstr("modified after the program was built"));
}

}  // namespace
}  // namespace rafter::html
