#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <locale>
#include <string>
#include <thread>
#include <vector>

namespace tabmlp {
namespace {

namespace fs = std::filesystem;

// The positive numbers that a file starts with. "max" and -1, which mean no limit, give none.
std::vector<double> read_limits(const fs::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  std::vector<double> limits;
  for (double limit = 0; file >> limit && limit > 0;) limits.push_back(limit);
  return limits;
}

// The root, which is all that a container sees, and the v2 groups from there down to our own.
std::vector<fs::path> enclosing_groups(const fs::path& root) {
  std::vector<fs::path> groups = {root};
  std::ifstream membership("/proc/self/cgroup");
  for (std::string line; std::getline(membership, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const fs::path& part : fs::path(line.substr(4))) groups.push_back(groups.back() / part);
  }
  return groups;
}

int cores_in_affinity() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

int available_threads(const fs::path& cgroups) {
  double cores = cores_in_affinity();
  for (const fs::path& group : enclosing_groups(cgroups)) {
    const auto quota_and_period = read_limits(group / "cpu.max");
    if (quota_and_period.size() == 2) {
      cores = std::min(cores, quota_and_period[0] / quota_and_period[1]);
    }
  }
  const auto quota = read_limits(cgroups / "cpu/cpu.cfs_quota_us");
  const auto period = read_limits(cgroups / "cpu/cpu.cfs_period_us");
  if (!quota.empty() && !period.empty()) cores = std::min(cores, quota[0] / period[0]);
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

double available_bytes(const fs::path& cgroups) {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  std::vector<fs::path> files = {cgroups / "memory/memory.limit_in_bytes"};
  for (const fs::path& group : enclosing_groups(cgroups)) files.push_back(group / "memory.max");
  for (const fs::path& file : files) {
    for (const double limit : read_limits(file)) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace tabmlp
