#include "profile/process/address_space.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "profile/binary/function.hpp"

extern "C" int function_to_be_found(int value) { return value + 1; }

namespace rafter::profile {
namespace {

class OwnAddressSpace : public testing::Test {
 protected:
  OwnAddressSpace() {
    for (const Mapping& mapping : read_mappings(getpid())) space.add(mapping);
  }

  ModuleSet modules;
  AddressSpace space{modules};
  uint64_t pc = reinterpret_cast<uint64_t>(&function_to_be_found);
};

}  // namespace

TEST_F(OwnAddressSpace, ResolvesAnAddressToItsModuleAndSymbol) {
  const CodeAddress place = space.resolve(pc);
  ASSERT_NE(place.module, nullptr);
  EXPECT_EQ(std::filesystem::path(place.module->path()).filename(), "profile_test");
  EXPECT_EQ(function_name(*place.module, place.address), "function_to_be_found");
}

TEST_F(OwnAddressSpace, KeepsWhatALaterMappingLeavesOfAnEarlierOne) {
  const CodeAddress before = space.resolve(pc - 1), after = space.resolve(pc + 1);
  space.add({{pc, pc + 1}, 0, "//anon"});
  EXPECT_EQ(space.resolve(pc).module, nullptr);
  EXPECT_EQ(space.resolve(pc - 1), before);
  EXPECT_EQ(space.resolve(pc + 1), after);
}

TEST(ModuleSet, RefusesWhatIsNoModule) {
  ModuleSet modules;
  for (const char* path : {"/etc/passwd", "/dev/zero", "/", "/no/such/file", "[heap]", ""}) {
    EXPECT_EQ(modules.open(path), nullptr) << path;
  }
}

}  // namespace rafter::profile
