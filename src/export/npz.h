#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tabmlp {

// Builds what numpy.savez writes: an uncompressed zip archive of .npy arrays.
class NpzWriter {
 public:
  // `type` is NumPy's name for it, such as "<f8".
  void add(const std::string& name, std::string_view type, const std::vector<std::size_t>& shape,
           std::span<const std::byte> values);
  [[nodiscard]] std::string bytes() const;

 private:
  std::string entries_;
  std::string directory_;
  std::size_t count_ = 0;
};

}  // namespace tabmlp
