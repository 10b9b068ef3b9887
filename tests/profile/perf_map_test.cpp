#include "profile/binary/perf_map.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/files.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::profile {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::map<uint64_t, std::string> names_given(const std::string& map, const std::set<uint64_t>& addresses) {
  const support::ScratchFolder folder;
  replace_file(folder / "map", map);
  return names_in_perf_map(folder / "map", addresses);
}

TEST(PerfMap, NamesAddressesWithinEachRange) {
  EXPECT_THAT(names_given("1000 10 first one\n0x2000 0x8 second\n", {0xfff, 0x1000, 0x100f, 0x1010, 0x2007}),
              ElementsAre(Pair(0x1000, "first one"), Pair(0x100f, "first one"), Pair(0x2007, "second")));
}

TEST(PerfMap, LetsCodeTakeThePlaceOfOlderCode) {
  EXPECT_THAT(names_given("1000 10 old\n1000 8 new\n", {0x1004, 0x100c}),
              ElementsAre(Pair(0x1004, "new"), Pair(0x100c, "old")));
}

TEST(PerfMap, TakesAnyLineEndsAndSkipsWhatIsNoEntry) {
  EXPECT_THAT(names_given("\xef\xbb\xbf"
                          "1000 10 a \r\n\r\n# note\r\n2000 10\r\n3000\t10\tb",
                          {0x1000, 0x2000, 0x3000}),
              ElementsAre(Pair(0x1000, "a"), Pair(0x3000, "b")));
}

TEST(PerfMap, DoesNotWaitForAPipe) {
  const support::ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder / "map").c_str(), 0600), 0);
  EXPECT_THAT(names_in_perf_map(folder / "map", {0x1000}), testing::IsEmpty());
}

}  // namespace
}  // namespace rafter::profile
