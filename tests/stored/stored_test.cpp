// files/ holds one result of each format and version, as Rafter saved it. None may ever be changed or
// removed.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "support/process.hpp"

namespace rafter {
namespace {

// A later version may add fields.
void expect_kept(const nlohmann::json& stored, const nlohmann::json& found, const std::string& path) {
  if (stored.is_object()) {
    for (const auto& [key, value] : stored.items()) {
      if (key != "version" && !value.is_null())
        expect_kept(value, found.value(key, nlohmann::json()), path + '.' += key);
    }
  } else if (stored.is_array()) {
    ASSERT_EQ(stored.size(), found.size()) << path;
    for (size_t i = 0; i < stored.size(); ++i) expect_kept(stored[i], found[i], path + "[]");
  } else if (stored.is_number_float() && found.is_number()) {
    EXPECT_NEAR(found, stored, 1e-9 * std::abs(stored.get<double>())) << path;
  } else {
    EXPECT_EQ(found, stored) << path;
  }
}

TEST(StoredResults, OpenWhole) {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(RAFTER_STORED_FILES)) {
    const std::string again = support::run_checked({RAFTER_COMMAND, "report", file.path(), "--json", "-",
                                                    "--svg", "/dev/null", "--html", "/dev/null"})
                                  .output;
    expect_kept(nlohmann::json::parse(try_read_file(file).value()), nlohmann::json::parse(again),
                file.path().filename());
    ++files;
  }
  EXPECT_GE(files, 15);
}

TEST(StoredResults, TheFolderOfAnMpiJobIsMerged) {
  const auto stored = [](const char* name) {
    return nlohmann::json::parse(try_read_file(std::filesystem::path(RAFTER_STORED_RANKS) / name).value());
  };
  const nlohmann::json merged = nlohmann::json::parse(
      support::run_checked({RAFTER_COMMAND, "report", RAFTER_STORED_RANKS, "--json", "-"}).output);
  uint64_t flops = 0;
  for (const char* name : {"rank-0.json", "rank-1.json"})
    flops += stored(name)["profile"]["total"]["flops"].get<uint64_t>();
  EXPECT_EQ(merged["total"]["flops"], flops);
  EXPECT_EQ(merged["loops"][0]["function"], "sum_matrix");
  expect_kept(stored("node-vm.json")["machine"], merged["machine"], "machine");
}

}  // namespace
}  // namespace rafter
