#include "ranks/folder_merge.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "ranks/presence.hpp"
#include "samples/sample_profile.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::ranks {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Four ranks on the nodes a and b.
class FolderOfRanks : public testing::Test {
 protected:
  FolderOfRanks() {
    for (int rank = 0; rank < 4; ++rank)
      folder_.save_part({rank, 4, rank < 2 ? "a" : "b", samples::sample_profile()});
    for (const char* node : {"a", "b"}) folder_.save_roofs(node, {samples::sample_machine()});
  }

  Profile merged() const { return merge_folder(folder_, folder_.list()); }

  support::ScratchFolder scratch_;
  Folder folder_{scratch_.path()};
};

TEST_F(FolderOfRanks, GivesOneProfileWithItsMachine) {
  replace_file(scratch_ / "rank-1.json~", "an editor's copy");
  const Profile profile = merged();
  EXPECT_EQ(profile.ranks->profiled, 4);
  EXPECT_EQ(profile.ranks->nodes, 2);
  EXPECT_EQ(profile.machine.name, "Sample CPU");
  EXPECT_EQ(profile.loops.at(0).work->flops(), 4 * samples::sample_profile().loops[0].work->flops());
  EXPECT_EQ(profile.notes, samples::sample_profile().notes);
}

TEST_F(FolderOfRanks, DamagedPartsAreNamedAndLeftOut) {
  std::filesystem::resize_file(scratch_ / "rank-1.json", 100);
  replace_file(scratch_ / "rank-2.json", *try_read_file(scratch_ / "rank-3.json"));
  const Profile profile = merged();
  EXPECT_EQ(profile.ranks->profiled, 2);
  EXPECT_THAT(profile.notes, Contains(HasSubstr("Ranks 1 and 2 vanished")));
  EXPECT_THAT(profile.notes,
              Contains(AllOf(HasSubstr("rank-1.json' is damaged"), HasSubstr("should be 2 but is 3"))));
}

TEST_F(FolderOfRanks, ARankThatStartedAndLeftNoPartHasVanished) {
  folder_.remove("rank-2.json");
  folder_.create(presence_name(2), Presence{.node = "b"}.text());
  EXPECT_THAT(merged().ranks->lost,
              testing::ElementsAre(testing::FieldsAre(2, "b", RankFate::vanished, std::nullopt)));
}

TEST_F(FolderOfRanks, ANodeWithOtherRoofsIsNoted) {
  Machine slow = samples::sample_machine();
  for (MemoryRoof& roof : slow.memory) roof.gbytes_per_s /= 2;
  folder_.save_roofs("b", {slow, {"It is busy."}});
  const Profile profile = merged();
  EXPECT_THAT(profile.notes, Contains(HasSubstr("The roofs are those of a. Those of b differ")));
  EXPECT_THAT(profile.notes, Contains("Ranks 2 and 3: It is busy."));
}

TEST_F(FolderOfRanks, DamagedRoofsDoNotCostTheProfile) {
  replace_file(scratch_ / "node-a.json", "");
  folder_.remove("node-b.json");
  const Profile profile = merged();
  EXPECT_EQ(profile.ranks->profiled, 4);
  EXPECT_THAT(profile.notes, Contains(HasSubstr("node-a.json' is empty")));
}

TEST_F(FolderOfRanks, WithoutPartsIsRefused) {
  for (int rank = 0; rank < 4; ++rank) folder_.remove("rank-" + std::to_string(rank) + ".json");
  EXPECT_THAT([&] { merged(); }, testing::ThrowsMessage<UserError>(HasSubstr("holds no ranks' profiles")));
}

}  // namespace
}  // namespace rafter::ranks
