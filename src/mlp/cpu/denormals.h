#pragma once

#include <cstdint>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace tabmlp::cpu {

// While it lives, this thread treats denormal numbers as zero. Decaying moments would otherwise
// reach them, and x86 takes up to a hundred times longer over each.
class FlushDenormals {
 public:
#ifdef __SSE__
  FlushDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | kFlushBits); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
#else
  FlushDenormals() {}
  ~FlushDenormals() {}
#endif
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr std::uint32_t kFlushBits = 0x8040;  // of results, and of inputs
  [[maybe_unused]] std::uint32_t saved_ = 0;
};

}  // namespace tabmlp::cpu
