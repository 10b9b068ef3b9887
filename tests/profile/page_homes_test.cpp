#include "profile/rows/page_homes.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

namespace rafter::profile {
namespace {

TEST(PageHomes, APageIsRemoteToTheCpusOfOtherNodes) {
  // An address's node is its number of pages, less one: the first page is not mapped.
  const PageHomes homes({0, 0, 1, -1}, [](pid_t, std::span<const uint64_t> addresses) {
    std::vector<int> nodes;
    for (const uint64_t address : addresses) nodes.push_back(static_cast<int>(address / 4096) - 1);
    return nodes;
  });
  const std::vector<uint64_t> addresses{0, 4096, 4100, 8192};
  EXPECT_THAT(homes.count({.cpu = 1}, addresses), testing::FieldsAre(3, 1));
  EXPECT_THAT(homes.count({.cpu = 2}, addresses), testing::FieldsAre(3, 2));
  EXPECT_THAT(homes.count({.cpu = 3}, addresses), testing::FieldsAre(0, 0));
  EXPECT_THAT(homes.count({.cpu = 9}, addresses), testing::FieldsAre(0, 0));
}

TEST(PageHomes, TheKernelKnowsTheNodeOfAMappedPageOnly) {
  std::vector<uint64_t> addresses{0, 8};
  addresses[0] = reinterpret_cast<uint64_t>(&addresses[1]);
  errno = 0;
  const std::vector<int> nodes = nodes_of_pages(getpid(), addresses);
  if (errno == ENOSYS || errno == EPERM) GTEST_SKIP() << "move_pages is missing or forbidden here";
  EXPECT_THAT(nodes, testing::ElementsAre(testing::Ge(0), testing::Lt(0)));
}

}  // namespace
}  // namespace rafter::profile
