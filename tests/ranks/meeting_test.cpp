#include "ranks/meeting.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <future>
#include <list>

#include "ranks/joining.hpp"
#include "ranks/node.hpp"
#include "samples/sample_profile.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::ranks {
namespace {

using testing::ElementsAre;

// The ranks are threads, so that only its heartbeat tells whether one lives.
class RanksMeeting : public testing::Test {
 protected:
  Meeting& arrive(int number, int size) {
    Meeting& meeting = meetings_.emplace_back(stem_, Rank{number, size, "job"}, patience_);
    meeting.share_roofs([&] {
      ++measurements_;
      return NodeRoofs{samples::sample_machine()};
    });
    meeting.start_heartbeat();
    return meeting;
  }

  void hand_in(Meeting& meeting, std::optional<int> exit_status = 0) {
    Profile profile = samples::sample_profile();
    profile.exit_status = exit_status;
    const auto deliver = [&](const Profile& merged) {
      const std::lock_guard lock(mutex_);
      reports_.push_back(*merged.ranks);
      return reaches_user_;
    };
    meeting.hand_in(profile, {deliver, [] { return false; }});
  }

  std::future<void> hand_in_meanwhile(Meeting& meeting, int exit_status = 0) {
    return std::async(std::launch::async, [&, exit_status] { hand_in(meeting, exit_status); });
  }

  bool has_left_folder() const { return !std::filesystem::is_empty(scratch_.path()); }

  support::ScratchFolder scratch_;
  std::string stem_ = scratch_ / "out.json";
  Patience patience_{.start_seconds = 0, .end_seconds = 0};
  bool reaches_user_ = true;
  int measurements_ = 0;
  std::mutex mutex_;
  std::vector<Ranks> reports_;
  std::list<Meeting> meetings_;
};

TEST_F(RanksMeeting, RanksThatEndTogetherGiveOneReport) {
  constexpr int size = 16;
  for (int rank = 0; rank < size; ++rank) arrive(rank, size);
  std::vector<std::future<void>> ends;
  for (Meeting& meeting : meetings_) ends.push_back(hand_in_meanwhile(meeting, ends.size() % 2 == 0 ? 0 : 1));
  for (auto& end : ends) end.get();
  EXPECT_EQ(measurements_, 1);
  ASSERT_EQ(reports_.size(), 1);
  EXPECT_EQ(reports_[0].profiled, size);
  EXPECT_FALSE(has_left_folder());
}

TEST_F(RanksMeeting, ADeathAsksTheOthersForWhatTheyHave) {
  Meeting &survivor = arrive(0, 2), &dying = arrive(1, 2);
  EXPECT_FALSE(survivor.should_end());
  std::future<void> end = hand_in_meanwhile(dying, 139);
  while (!survivor.should_end())
    ASSERT_EQ(end.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
  hand_in(survivor, std::nullopt);
  end.get();
  ASSERT_EQ(reports_.size(), 1);
  EXPECT_EQ(reports_[0].profiled, 2);
  EXPECT_THAT(reports_[0].lost, ElementsAre(testing::FieldsAre(1, own_node(), RankFate::died, 139)));
}

TEST_F(RanksMeeting, ARankWhoseHeartbeatStopsHasVanished) {
  patience_.silence_seconds = 0.2;
  Meeting& survivor = arrive(0, 2);
  arrive(1, 2);
  meetings_.pop_back();
  hand_in(survivor);
  EXPECT_THAT(reports_.at(0).lost,
              ElementsAre(testing::FieldsAre(1, own_node(), RankFate::vanished, std::nullopt)));
  EXPECT_TRUE(has_left_folder());
}

TEST_F(RanksMeeting, ARankThatNeverAnswersADeathIsGivenUp) {
  patience_.stop_seconds = 0.1;
  arrive(0, 2);
  hand_in(arrive(1, 2), 1);
  EXPECT_EQ(reports_.at(0).lost.at(1).fate, RankFate::vanished);
}

TEST_F(RanksMeeting, RanksThatComeLaterMergeAgain) {
  hand_in(arrive(1, 2));
  EXPECT_THAT(reports_.at(0).not_profiled, ElementsAre(0));
  hand_in(arrive(0, 2));
  EXPECT_EQ(reports_.at(1).profiled, 2);
  EXPECT_FALSE(has_left_folder());
}

TEST_F(RanksMeeting, ThePartsStayIfTheReportMayBeLost) {
  reaches_user_ = false;
  hand_in(arrive(0, 1));
  EXPECT_EQ(reports_.size(), 1);
  EXPECT_TRUE(has_left_folder());
}

TEST_F(RanksMeeting, AnotherRankMeasuresIfTheFirstDiesAtIt) {
  const pid_t first = fork();
  if (first == 0) Meeting(stem_, {0, 2, "job"}).share_roofs([]() -> NodeRoofs { _exit(0); });
  waitpid(first, nullptr, 0);
  hand_in(arrive(1, 2));
  EXPECT_EQ(measurements_, 1);
  EXPECT_EQ(reports_.at(0).lost.at(0).number, 0);
}

TEST_F(RanksMeeting, JobsAndRunsHaveFoldersOfTheirOwn) {
  const auto folder_of = [&](int number, const char* job) {
    return join_folder(stem_, {number, 2, job}).path();
  };
  const std::filesystem::path first = folder_of(0, "");
  EXPECT_NE(folder_of(1, "other"), first);
  const std::filesystem::path second = folder_of(0, "");
  EXPECT_NE(second, first);
  EXPECT_EQ(folder_of(1, ""), second);
}

TEST_F(RanksMeeting, AnOldFolderIsNotJoinedWithoutAJobId) {
  const Folder old = join_folder(stem_, {0, 3, ""});
  old.save_part({0, 3, "a", samples::sample_profile()});
  EXPECT_EQ(join_folder(stem_, {1, 3, ""}).path(), old.path());
  for (const auto& entry : std::filesystem::directory_iterator(old.path()))
    std::filesystem::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
  EXPECT_NE(join_folder(stem_, {2, 3, ""}).path(), old.path());
}

}  // namespace
}  // namespace rafter::ranks
