#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace tabmlp {

// Indices of some rows of a table.
using Rows = std::vector<std::uint32_t>;
using RowSpan = std::span<const std::uint32_t>;

// Rows to learn from and rows to validate on, each in ascending order.
struct Split {
  Rows train;
  Rows valid;
};

inline Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// Gathers `rows` of values [row][width]. Values that are empty stay empty.
template <class T>
std::vector<T> take_rows(const std::vector<T>& values, RowSpan rows, std::size_t width = 1) {
  std::vector<T> taken(values.empty() ? 0 : rows.size() * width);
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t i = 0; i * width < taken.size(); ++i)
      taken[i * width + j] = values[rows[i] * width + j];
  }
  return taken;
}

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
