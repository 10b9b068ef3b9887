#include "schema/json_reader.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "schema/json_writer.hpp"

namespace rafter::json {
namespace {

using ::testing::HasSubstr;

auto is_refused_with(const std::string& words) {
  return ::testing::ThrowsMessage<UserError>(HasSubstr(words));
}

auto reading(const std::string& text) {
  return [text] { Field::parse(text, "saved.json").expect_format("rafter.test", 2); };
}

TEST(JsonReader, NamesWhatIsWrongWithTheFile) {
  EXPECT_THAT([] { Field::read("no/such.json"); }, is_refused_with("cannot read 'no/such.json'"));
  EXPECT_THAT([] { Field::read("/"); }, is_refused_with("name a file inside it"));
  EXPECT_THAT(reading(" \n"), is_refused_with("'saved.json' is empty"));
  EXPECT_THAT(reading("<svg>"), is_refused_with("not a JSON object"));
  EXPECT_THAT(reading(R"({"format": "raf)"), is_refused_with("ends too early"));
  EXPECT_THAT(reading("{\n\"a\": 1,\n\"b\": oops\n}"), is_refused_with("line 3 is not valid JSON"));
  EXPECT_THAT(reading(R"({"a": 1e999})"), is_refused_with("too large"));
}

TEST(JsonReader, ChecksFormatAndVersion) {
  EXPECT_THAT(reading("{}"), is_refused_with("not a rafter.test file: its format is missing"));
  EXPECT_THAT(reading(R"({"format": "other"})"), is_refused_with(R"(its format is "other")"));
  EXPECT_THAT(reading(R"({"format": "rafter.test", "version": 3})"), is_refused_with("upgrade Rafter"));
  EXPECT_THAT(reading(R"({"format": "rafter.test", "version": "1"})"), is_refused_with("version should be"));
  EXPECT_EQ(Field::parse(R"({"format": "rafter.test", "version": 1})", "").expect_format("rafter.test", 2),
            1);
}

TEST(JsonReader, RefusesEndlessAndDeeplyNestedInput) {
  EXPECT_THAT([] { Field::read("/dev/zero"); }, is_refused_with("is larger than 32 MiB"));
  EXPECT_THAT(reading(R"({"a":)" + std::string(1'000'000, '[')), is_refused_with("nested too deeply"));
  const std::string brackets(100, '[');
  EXPECT_EQ(Field::parse(R"({"a": "\")" + brackets + "\"}", "")["a"].as<std::string>(), '"' + brackets);
}

TEST(JsonReader, AWrongFieldIsNamedByItsPath) {
  const Field document =
      Field::parse(R"({"rows": [{}, {"seconds": "3", "count": 1.5, "low": -1, "level": "L9"}]})", "");
  const Field row = document["rows"].items().back();
  EXPECT_THAT([&] { row["seconds"].as<double>(); }, is_refused_with("rows[1].seconds should be a number"));
  EXPECT_THAT([&] { row["count"].as<int>(); }, is_refused_with("whole number"));
  EXPECT_THAT([&] { row["low"].as<double>(); }, is_refused_with("but is -1"));
  EXPECT_THAT([&] { row["level"].as<Level>(); }, is_refused_with("L1, L2, L3 or DRAM"));
  EXPECT_THAT([&] { row["absent"].as<bool>(); }, is_refused_with("but is missing"));
  EXPECT_EQ(row["absent"].maybe<bool>(), std::nullopt);
}

TEST(JsonReader, ReadsWhatOtherToolsSave) {
  EXPECT_EQ(Field::parse("\xef\xbb\xbf{\r\n\"n\": 2e+17\r\n}\r\n", "")["n"].as<uint64_t>(),
            200'000'000'000'000'000U);
}

TEST(JsonWriter, KeepsOrderAndEveryBitOfACount) {
  EXPECT_EQ(to_text(Object{{"z", UINT64_MAX}, {"a", std::optional<int>()}, {"level", Level::dram}}),
            "{\n  \"z\": 18446744073709551615,\n  \"a\": null,\n  \"level\": \"DRAM\"\n}\n");
}

TEST(JsonWriter, ANameThatIsNotUtf8IsStillWritten) {
  EXPECT_EQ(Field::parse(to_text(Object{{"file", "caf\xe9.c"}}), "")["file"].as<std::string>(),
            "caf\ufffd.c");
}

TEST(Names, ReachTheLastEnumerators) {
  EXPECT_EQ(name_of(Precision::fp80), "fp80");
  EXPECT_EQ(name_of(ComputeKind::fma_add), "fma-add");
  EXPECT_EQ(from_name<Pattern>("load-remote"), Pattern::load_remote);
  EXPECT_EQ(from_name<Level>("l1"), std::nullopt);
}

}  // namespace
}  // namespace rafter::json
