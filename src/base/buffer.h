#pragma once

#include <cstddef>
#include <new>
#include <vector>

// Float buffers that start on a cache line, and the rounding that padding them needs.
namespace tabmlp {

inline constexpr std::size_t kCacheLine = 64;

// An allocator whose alignment keeps SIMD loads from straddling cache lines.
template <class T>
struct CacheAligned {
  using value_type = T;

  CacheAligned() = default;
  template <class U>
  explicit CacheAligned(const CacheAligned<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{kCacheLine}));
  }
  void deallocate(T* data, std::size_t /*count*/) {
    ::operator delete (data, std::align_val_t{kCacheLine});
  }
  bool operator==(const CacheAligned&) const = default;
};

using Buffer = std::vector<float, CacheAligned<float>>;

template <class T>
constexpr T ceil_div(T count, T size) {
  return (count + size - 1) / size;
}

template <class T>
constexpr T round_up(T count, T multiple) {
  return ceil_div(count, multiple) * multiple;
}

}  // namespace tabmlp
