#include "base/text.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text_file.hpp"

namespace rafter {

using ::testing::ElementsAre;
using namespace std::string_view_literals;

TEST(Text, ControlCharactersAndBrokenUtf8BecomeEscapes) {
  EXPECT_EQ(printable("a\nb\x1b[31m\x7f"), "a\\nb\\x1b[31m\\x7f");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(printable("\xc0\xaf"), "\\xc0\\xaf") << "an overlong form";
  EXPECT_EQ(printable("\xed\xa0\x80"), "\\xed\\xa0\\x80") << "a surrogate";
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(printable("größe 行列"), "größe 行列");
}

TEST(Text, WidthIsInColumns) {
  EXPECT_EQ(display_width("größe"), 5);
  EXPECT_EQ(display_width("行列"), 4);
  EXPECT_EQ(display_width("e\u0301"), 1);
}

TEST(Text, ElisionKeepsBothEnds) {
  EXPECT_EQ(elide("solver.c:120", 12), "solver.c:120");
  EXPECT_EQ(elide("navier_stokes.c:120", 11), "navi...:120");
  EXPECT_EQ(elide("行列行列行列", 9), "行...列");
}

TEST(Text, WrapsAtSpacesAndInsideLongWords) {
  EXPECT_THAT(wrap("one two three", 7), ElementsAre("one two", "three"));
  EXPECT_THAT(wrap("a abcdefgh", 4), ElementsAre("a", "abcd", "efgh"));
}

TEST(Text, JoinsWords) {
  EXPECT_EQ(join_words({"a"}, "or"), "a");
  EXPECT_EQ(join_words({"a", "b", "c"}, "or"), "a, b or c");
}

RC_GTEST_PROP(Text, AnyBytesFitOnceTheyArePrintable, (const std::string& bytes)) {
  const int columns = *rc::gen::inRange(2, 30);
  const std::string text = printable(bytes);
  RC_ASSERT(printable(text) == text);
  const std::string elided = elide(text, columns);
  RC_ASSERT(display_width(elided) <= columns);
  RC_ASSERT(printable(elided) == elided);
  for (const std::string& line : wrap(text, columns)) RC_ASSERT(display_width(line) <= columns);
}

TEST(TextFile, MarksAndUtf16ReadAsUtf8) {
  EXPECT_EQ(to_utf8("\xef\xbb\xbf{}"), "{}");
  EXPECT_EQ(to_utf8("\xff\xfe{\0\xe9\0\x3d\xd8\x00\xde"sv), "{é\U0001f600");
  EXPECT_EQ(to_utf8("\xfe\xff\0{\x88\x4c"sv), "{行");
  EXPECT_EQ(to_utf8("{\0}\0"sv), "{}");
}

}  // namespace rafter
