#include "ranks/merge.hpp"

#include <gmock/gmock.h>

#include "ranks/rank_notes.hpp"
#include "samples/sample_profile.hpp"
#include "schema/profile_json.hpp"
#include "schema/rates.hpp"

namespace rafter::ranks {
namespace {

using samples::profile_of;
using testing::ElementsAre;
using testing::HasSubstr;

// At 2 GFLOP/s, over 1 MiB.
Loop loop_of(const std::string& function, double seconds) {
  return samples::sample_loop(
      function, {.gflops = 2, .load_gbytes_per_s = 8, .footprint_bytes = 1 << 20, .seconds = seconds});
}

Profile merged_from(const std::vector<Profile>& profiles, int ranks_per_node = 64, int threads = 64) {
  Merger merger(static_cast<int>(profiles.size()));
  for (int rank = 0; const Profile& profile : profiles) {
    const std::string node = "node" + std::to_string(rank / ranks_per_node);
    merger.set_threads(node, threads);
    merger.add(rank++, node, profile);
  }
  return merger.finish();
}

void expect_adds_up(const Profile& profile) {
  double thread_seconds = 0;
  Work work;
  const auto add = [&](const auto& row) {
    thread_seconds += row.thread_seconds;
    work.add(row.work.value_or(Work{}));
  };
  std::ranges::for_each(profile.loops, add);
  std::ranges::for_each(profile.other, add);
  EXPECT_NEAR(thread_seconds, profile.total.thread_seconds, 1e-6);
  EXPECT_TRUE(work == profile.total.work);
}

TEST(Merge, KeepsApartRowsOfOneRankThatShareAnId) {
  // An id has only the last part of its module's path.
  Loop first = loop_of("sweep", 2), second = loop_of("sweep", 1);
  first.module = "/old/libsolver.so";
  second.module = "/new/libsolver.so";
  first.id = second.id = "libsolver.so+0x1100";
  const Profile merged = merged_from({profile_of({first, second})});
  ASSERT_EQ(merged.loops.size(), 2);
  EXPECT_EQ(merged.loops[0].id, "libsolver.so+0x1100");
  EXPECT_EQ(merged.loops[1].id, "libsolver.so+0x1100#2");
}

TEST(Merge, SumsWorkAndKeepsTheSpreadOfTimes) {
  const Profile merged = merged_from({profile_of({loop_of("sweep", 2)}), profile_of({loop_of("sweep", 6)}),
                                      profile_of({loop_of("sweep", 1)})});
  ASSERT_EQ(merged.loops.size(), 1);
  const Loop& sweep = merged.loops[0];
  EXPECT_EQ(sweep.thread_seconds, 9);
  EXPECT_EQ(sweep.seconds, 6);
  EXPECT_EQ(sweep.work->flops(), 18'000'000'000);
  EXPECT_THAT(*sweep.ranks, testing::FieldsAre(1, 3, 6, 2, 1, 3, 1));
  EXPECT_EQ(merged.total.seconds, 6);
  EXPECT_THAT(merged.notes, ElementsAre());
  expect_adds_up(merged);
}

TEST(Merge, ExtendsTrafficToTheRanksThatHaveNone) {
  Loop traced = loop_of("sweep", 1);
  traced.traffic = {{{Level::dram, {600, 200, 10}}}, 0.5};
  traced.streams = {{.access_bytes = 8, .accesses = 100}};
  const Loop merged =
      merged_from({profile_of({traced}), profile_of({traced}), profile_of({loop_of("sweep", 2)})}).loops[0];
  EXPECT_EQ(merged.traffic, (Traffic{{{Level::dram, {2400, 800, 40}}}, 0.25}));
  EXPECT_EQ(merged.streams.at(0).accesses, 400);
}

TEST(Merge, KeepsTheCallChainWithTheMostTime) {
  Loop brief = loop_of("kernel", 1), lengthy = loop_of("kernel", 3);
  brief.call_chain = {"dgemm", "set_up"};
  lengthy.call_chain = {"dgemm", "solve"};
  EXPECT_THAT(
      merged_from({profile_of({brief}), profile_of({lengthy}), profile_of({brief})}).loops[0].call_chain,
      ElementsAre("dgemm", "solve"));
}

TEST(Merge, ARankWithoutTheRowIsItsLeast) {
  for (int absent = 0; absent < 3; ++absent) {
    std::vector profiles(3, profile_of({loop_of("sweep", 5), loop_of("output", 3)}));
    profiles[absent] = profile_of({loop_of("sweep", 5)});
    EXPECT_THAT(*merged_from(profiles).loops.at(1).ranks,
                testing::FieldsAre(0, 2, 3, absent, absent == 0 ? 1 : 0, 2, 1));
  }
}

TEST(Merge, RowsAreKnownByTheirSourceAndKeepDifferentIds) {
  Loop moved = loop_of("sweep", 1), other_line = loop_of("sweep", 0.5);
  moved.id = "elsewhere";
  other_line.place.line = 99;
  const Profile merged = merged_from({profile_of({loop_of("sweep", 1)}), profile_of({moved, other_line})});
  ASSERT_EQ(merged.loops.size(), 2);
  EXPECT_EQ(merged.loops[0].thread_seconds, 2);
  EXPECT_NE(merged.loops[0].id, merged.loops[1].id);
}

TEST(Merge, AStreamNamesItsLastUserByTheMergedId) {
  Loop moved = loop_of("produce", 1), consumer = loop_of("consume", 3);
  moved.id = "elsewhere";
  consumer.traffic = Traffic{.levels = {{Level::dram, {.read_bytes = 1000}}}};
  consumer.streams = {{.reuse = Reuse{.loop_id = moved.id}}};
  const Profile merged = merged_from({profile_of({loop_of("produce", 1)}), profile_of({consumer, moved})});
  ASSERT_EQ(merged.loops.size(), 2);
  EXPECT_NE(merged.loops[1].id, moved.id);
  EXPECT_EQ(merged.loops[0].streams.at(0).reuse.value().loop_id, merged.loops[1].id);
}

TEST(Merge, TwoRowsOfOneRankOnOneLineCountAsOneRank) {
  const Profile merged = merged_from(
      {profile_of({loop_of("macro", 1), loop_of("macro", 2)}), profile_of({loop_of("macro", 1)})});
  EXPECT_THAT(*merged.loops.at(0).ranks, testing::FieldsAre(1, 2, 3, 1, 0, 2, 1));
}

TEST(Merge, RanksThatShareCoresTakeLonger) {
  const Profile merged = merged_from(std::vector(8, profile_of({loop_of("sweep", 1)})), 8, 2);
  EXPECT_EQ(merged.loops[0].seconds, 4);
  EXPECT_EQ(gflops(merged.loops[0]), 4);
  EXPECT_THAT(merged.notes, ElementsAre(HasSubstr("ran 8 ranks on 2 threads")));
}

TEST(Merge, TheFootprintIsThatOfOneNode) {
  const Loop sweep = merged_from(std::vector(6, profile_of({loop_of("sweep", 1)})), 2).loops[0];
  EXPECT_EQ(sweep.nodes(), 3);
  EXPECT_THAT(*sweep.footprint, testing::FieldsAre(1 << 20, 2 << 20));
}

TEST(Merge, ARowCountedOnSomeRanksOnlyHasNoRate) {
  Profile uncounted = profile_of({loop_of("sweep", 1)});
  uncounted.loops[0].work.reset();
  uncounted.total = {.seconds = 1, .thread_seconds = 1, .no_counts_reason = "ptrace is forbidden"};
  const Profile merged = merged_from({profile_of({loop_of("sweep", 3)}), uncounted});
  EXPECT_THAT(*merged.loops[0].no_rate_reason, HasSubstr("25% of its time"));
  EXPECT_DOUBLE_EQ(*merged.total.coverage, 0.75 * 0.99);
  EXPECT_THAT(merged.notes, ElementsAre("Nothing was counted on rank 1: ptrace is forbidden."));
  expect_adds_up(merged);
}

TEST(Merge, ErrorsAreWeightedByWork) {
  std::vector profiles{profile_of({loop_of("sweep", 3)}), profile_of({loop_of("sweep", 1)})};
  profiles[0].loops[0].count_error = 0.01;
  profiles[1].loops[0].count_error = 0.05;
  EXPECT_DOUBLE_EQ(*merged_from(profiles).loops[0].count_error, 0.02);
}

TEST(Merge, ThousandsOfDifferentRowsAreFoldedAndStillAddUp) {
  std::vector<Profile> profiles;
  for (int rank = 0; rank < 1100; ++rank) profiles.push_back(profile_of({loop_of(std::to_string(rank), 1)}));
  const Profile merged = merged_from(profiles);
  EXPECT_EQ(merged.loops.size(), 1000);
  expect_adds_up(merged);
}

TEST(Merge, NamesTheRanksThatWereLost) {
  Merger merger(8);
  merger.set_threads("a", 4);
  for (const auto& [rank, status] : {std::pair{0, 143}, {1, 137}, {2, 139}, {3, 0}}) {
    Profile profile = profile_of({loop_of("sweep", 1)});
    profile.exit_status = status;
    merger.add(rank, "a", profile);
  }
  merger.add_vanished(4, "b");
  const Profile merged =
      profile_from_json(json::Field::parse(json::to_text(to_json(merger.finish(), "")), ""));
  EXPECT_EQ(merged.exit_status, 139);
  EXPECT_THAT(merged.ranks->lost.at(0), testing::FieldsAre(2, "a", RankFate::died, 139));
  EXPECT_EQ(merged.loops[0].ranks->mean_seconds, 1);
  EXPECT_THAT(merged.notes,
              ElementsAre("Rank 2 on a died of SIGSEGV.", "Rank 1 on a was stopped by SIGKILL.",
                          "Rank 0 on a was stopped by SIGTERM.", HasSubstr("Rank 4 on b vanished"),
                          HasSubstr("Ranks 5-7 were not profiled")));
}

TEST(Merge, NotesAreKeptOnce) {
  std::vector profiles(3, profile_of({}));
  profiles[0].notes = {"Alike.", "It slept for 1.5 s."};
  profiles[1].notes = {"Alike.", "It slept for 20 s.", "Rare."};
  profiles[2].notes = {"Alike.", "It slept for 3 s."};
  EXPECT_THAT(merged_from(profiles).notes,
              ElementsAre("Alike.", "Rank 0 (and, with other figures, ranks 1 and 2): It slept for 1.5 s.",
                          "Rank 1: Rare."));
}

TEST(Merge, LongListsOfRanksAreShortened) {
  EXPECT_EQ(ranks_label({9, 0, 1, 4, 5, 6}), "ranks 0, 1, 4-6 and 9");
  EXPECT_EQ(ranks_label({0, 2, 4, 6, 8, 10, 12, 14, 16, 18}), "ranks 0, 2, 4, 6, 8, 10, 12, 14 and 2 more");
}

TEST(Merge, SumsPageFaultsAndKeepsTheCodeOfTheLongestRank) {
  Loop brief = loop_of("sweep", 1), longest = loop_of("sweep", 3);
  brief.inner_loops = {{.address = 1}};
  longest.inner_loops = {{.address = 2}};
  brief.page_faults = 100;
  longest.page_faults = 20;
  brief.remote_share = 1;
  longest.remote_share = 0;
  const Loop sweep = merged_from({profile_of({longest}), profile_of({brief})}).loops.at(0);
  EXPECT_EQ(sweep.inner_loops, longest.inner_loops);
  EXPECT_EQ(sweep.page_faults, 120);
  EXPECT_EQ(sweep.remote_share, 0.25);
}

}  // namespace
}  // namespace rafter::ranks
