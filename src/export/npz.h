#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Writes NumPy's .npz format, so that exporting arrays needs no NumPy.
namespace tabmlp {

// Builds what numpy.savez writes: an uncompressed zip archive of .npy arrays.
class NpzWriter {
 public:
  // Adds an array whose values are in row-major order. `type` is NumPy's dtype string, such as
  // "<f8".
  void add(const std::string& name, std::string_view type, const std::vector<std::size_t>& shape,
           std::span<const std::byte> values);
  [[nodiscard]] std::string bytes() const;

 private:
  std::string entries_;    // each array's zip header and data
  std::string directory_;  // the zip archive's central directory
  std::size_t count_ = 0;
};

}  // namespace tabmlp
