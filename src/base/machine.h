#pragma once

#include <filesystem>
#include <optional>

namespace tabmlp {

// What this process may use, given its affinity and its cgroup (v1 or v2) under `cgroups`.
int available_threads(const std::filesystem::path& cgroups = "/sys/fs/cgroup");
double available_bytes(const std::filesystem::path& cgroups = "/sys/fs/cgroup");

template <class Count>
int threads_or_default(const std::optional<Count>& asked) {
  return asked ? static_cast<int>(*asked) : available_threads();
}

}  // namespace tabmlp
