#include "base/cgroup.hpp"

#include <gtest/gtest.h>

#include "base/files.hpp"
#include "support/scratch_folder.hpp"

namespace rafter {

class Cgroups : public testing::Test {
 protected:
  void write(const std::string& file, const std::string& content) const {
    const std::filesystem::path path = root_ / file;
    std::filesystem::create_directories(path.parent_path());
    replace_file(path, content + "\n");
  }
  CgroupLimits limits() const { return read_cgroup_limits(root_.path()); }

 private:
  support::ScratchFolder root_;
};

TEST_F(Cgroups, VersionTwoTakesTheTightestAncestor) {
  write("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw");
  write("proc/self/cgroup", "0::/jobs/job:7/step");
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000");
  write("sys/fs/cgroup/jobs/job:7/cpu.max", "400000 100000");
  write("sys/fs/cgroup/jobs/job:7/memory.max", "1073741824");
  write("sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000");
  write("sys/fs/cgroup/jobs/job:7/step/memory.max", "max");
  write("sys/fs/cgroup/others/cpu.max", "10000 100000");
  EXPECT_EQ(limits().quota_cpus, 2.5);
  EXPECT_EQ(limits().memory_bytes, 1 << 30);
}

TEST_F(Cgroups, AContainerWithItsOwnNamespaceHasItsLimitsAtTheMountPoint) {
  write("proc/self/mountinfo", R"(30 24 0:26 / /control\040groups ro - cgroup2 cgroup rw)");
  write("proc/self/cgroup", "0::/");
  write("control groups/cpu.max", "50000 100000");
  EXPECT_EQ(limits().quota_cpus, 0.5);
}

TEST_F(Cgroups, VersionOneFollowsEachControllerFromItsMountedBranch) {
  write("proc/self/mountinfo",
        "31 24 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "32 24 0:28 / /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory");
  write("proc/self/cgroup", "4:memory:/small\n3:cpu,cpuacct:/docker/abc\n0::/");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000");
  write("sys/fs/cgroup/memory/small/memory.limit_in_bytes", "268435456");
  write("sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes", "4096");
  EXPECT_EQ(limits().quota_cpus, 3);
  EXPECT_EQ(limits().memory_bytes, 1 << 28);
}

TEST_F(Cgroups, VersionOneWritesNoLimitAsANumber) {
  write("proc/self/mountinfo", "31 24 0:27 / /groups rw - cgroup cgroup rw,cpu,memory");
  write("proc/self/cgroup", "1:cpu,memory:/");
  write("groups/cpu.cfs_quota_us", "-1");
  write("groups/cpu.cfs_period_us", "100000");
  write("groups/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(limits().quota_cpus, std::nullopt);
  EXPECT_EQ(limits().memory_bytes, std::nullopt);
}

TEST_F(Cgroups, MissingOrDamagedFilesMeanNoLimit) {
  EXPECT_EQ(limits().quota_cpus, std::nullopt);
  write("proc/self/mountinfo", "- cgroup2\n30 24 0:26 / /groups rw - cgroup2 cgroup2 rw");
  write("proc/self/cgroup", "nonsense\n0::/");
  write("groups/cpu.max", "100000 0");
  EXPECT_EQ(limits().quota_cpus, std::nullopt);
}

}  // namespace rafter
