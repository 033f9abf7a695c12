#include "base/machine.h"
#include "base/team.h"
#include "support/scratch.h"

namespace tabmlp {
namespace {

namespace fs = std::filesystem;

TEST(Team, RunsEveryTaskOnceInEveryRound) {
  Team team(5);
  std::vector<int> runs(40);
  for (std::size_t round = 0; round < 2000; ++round) {
    team.run(round % 40 + 1, [&](std::size_t index, int /*thread*/) { ++runs[index]; });
  }
  for (int index = 0; index < 40; ++index) EXPECT_EQ(runs[index], 50 * (40 - index));
}

TEST(Team, RethrowsTheEarliestFailureAndWorksAfterwards) {
  Team team(4);
  for (std::size_t first = 0; first < 50; ++first) {
    const auto task = [&](std::size_t index, int /*thread*/) {
      if (index >= first) throw Error(std::to_string(index));
    };
    EXPECT_EQ(error_of([&] { team.run(100, task); }), std::to_string(first));
  }
}

TEST(Machine, ObeysCgroupLimitsOfBothVersions) {
  const Scratch groups;
  const int unlimited = available_threads(groups.path());
  EXPECT_EQ(available_threads(fs::path(groups.write("cpu.max", "max 100000\n")).parent_path()),
            unlimited);
  EXPECT_EQ(available_threads(fs::path(groups.write("cpu.max", "200000 100000\n")).parent_path()),
            std::min(2, unlimited));
  fs::create_directory(groups.path("cpu"));
  write_file(groups.path("cpu/cpu.cfs_quota_us"), "50000\n");
  write_file(groups.path("cpu/cpu.cfs_period_us"), "100000\n");
  write_file(groups.path("memory.max"), "1000000\n");
  EXPECT_EQ(available_threads(groups.path()), 1);
  EXPECT_EQ(available_bytes(groups.path()), 1e6);
}

TEST(OutputFile, LeavesTheOldFileAndNoOtherUntilItIsCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  OutputFile(path).write("new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
  EXPECT_THAT(error_of([&] { check_writable(scratch.path("no/such")); }),
              testing::HasSubstr("cannot write"));
}

TEST(OutputFile, KeepsLinksAndPermissions) {
  const Scratch scratch;
  const std::string path = scratch.write("private", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, scratch.path("link"));
  write_file(scratch.path("link"), "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace tabmlp
