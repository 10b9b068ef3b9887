#include "probe/machine_store.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "probe/child_process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::probe {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(MachineStore, KeepsEachFingerprintApartInAFolderThatItCreates) {
  const support::ScratchFolder scratch;
  EXPECT_EQ(MachineStore(scratch / "a/b", 1).save({.name = "one"}), std::nullopt);
  EXPECT_EQ(MachineStore(scratch / "a/b", 1).load().value().name, "one");
  EXPECT_FALSE(MachineStore(scratch / "a/b", 2).load());
}

TEST(MachineStore, ADamagedOrNewerFileIsNoMachine) {
  const support::ScratchFolder scratch;
  const MachineStore store(scratch.path(), 1);
  for (const char* text :
       {"", R"({"format": "rafter.machine", "vers)", R"({"format": "rafter.machine", "version": 1})",
        R"({"format": "rafter.machine", "version": 2, "compute": [], "memory": []})"}) {
    replace_file(store.path(), text);
    EXPECT_FALSE(store.load()) << text;
  }
}

TEST(MachineStore, AFolderThatCannotBeUsedOnlyGivesItsCause) {
  for (const char* folder : {"/dev/null/cache", ""}) {
    const MachineStore store(folder, 1);
    EXPECT_FALSE(store.load());
    EXPECT_FALSE(store.take_turn([] { ADD_FAILURE() << "there is nobody to wait for"; }));
    EXPECT_NE(store.save({}), std::nullopt);
  }
}

TEST(MachineStore, ASecondMeasurementWaitsForTheFirstButNotForEver) {
  const support::ScratchFolder scratch;
  const MachineStore store(scratch.path(), 1);
  int waits = 0;
  FileDescriptor first = store.take_turn([&] { ++waits; });
  store.take_turn([&] { ++waits; }, 0.1);
  EXPECT_EQ(waits, 1);
  const FileDescriptor second = store.take_turn([&] { first.close(); });
  store.take_turn([&] { ++waits; }, 0);
  EXPECT_EQ(waits, 2);
}

TEST(MachineStore, TheFolderFollowsTheEnvironment) {
  const auto folder_with = [](const char* own, const char* shared, const char* home) {
    return run_in_child([=] {
      setenv("RAFTER_CACHE_DIR", own, 1);
      setenv("XDG_CACHE_HOME", shared, 1);
      setenv("HOME", home, 1);
      return cache_folder().string();
    });
  };
  EXPECT_EQ(folder_with("/own", "/shared", "/home"), "/own");
  EXPECT_EQ(folder_with("", "/shared", "/home"), "/shared/rafter");
  EXPECT_EQ(folder_with("", "relative", "/home"), "/home/.cache/rafter");
  EXPECT_EQ(folder_with("", "", ""), "");
}

TEST(ChildProcess, ReturnsMoreThanAPipeHoldsAndLeavesNoChild) {
  EXPECT_EQ(run_in_child([] { return std::string(1 << 20, 'x'); }).size(), 1 << 20);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(ChildProcess, PassesOnErrorsAndItsOwnDeath) {
  EXPECT_THAT([] { run_in_child([]() -> std::string { throw UserError("cause", "remedy"); }); },
              ThrowsMessage<UserError>(testing::StrEq("cause; remedy")));
  EXPECT_THAT([] { run_in_child([]() -> std::string { throw std::logic_error("bug"); }); },
              ThrowsMessage<std::runtime_error>(testing::StrEq("bug")));
  EXPECT_THAT([] { run_in_child([] { return std::to_string(raise(SIGKILL)); }); },
              ThrowsMessage<UserError>(HasSubstr("free some memory")));
}

}  // namespace rafter::probe
