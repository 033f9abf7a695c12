#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tabmlp {

using RowSpan = std::span<const std::uint32_t>;

template <class T>
struct Matrix {
  std::size_t width = 0;
  std::vector<T> values;  // [row][width]

  Matrix() = default;
  Matrix(std::size_t rows, std::size_t width) : width(width), values(rows * width) {}

  [[nodiscard]] T* operator[](std::size_t row) { return values.data() + row * width; }
  [[nodiscard]] const T* operator[](std::size_t row) const { return values.data() + row * width; }
};

}  // namespace tabmlp
