// Floats wraps a SIMD vector so that it can be used like one float, as mlp/formulas-inl.h needs.
// kernels.cpp includes this and the other -inl.h files here once for each instruction set.

using Tag = hn::CappedTag<float, kMaxLanes>;
using IntTag = hn::RebindToSigned<Tag>;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));

struct Floats {
  hn::Vec<Tag> raw;

  HWY_INLINE Floats() : raw(hn::Zero(Tag())) {}
  HWY_INLINE Floats(hn::Vec<Tag> raw) : raw(raw) {}               // NOLINT(*-explicit-*)
  HWY_INLINE Floats(float value) : raw(hn::Set(Tag(), value)) {}  // NOLINT(*-explicit-*)
};

HWY_INLINE Floats load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Floats x, float* to) { hn::StoreU(x.raw, Tag(), to); }

HWY_INLINE Floats operator+(Floats a, Floats b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Floats operator-(Floats a, Floats b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Floats operator*(Floats a, Floats b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Floats operator/(Floats a, Floats b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Floats operator-(Floats a) { return hn::Neg(a.raw); }
HWY_INLINE hn::Mask<Tag> operator<(Floats a, Floats b) { return hn::Lt(a.raw, b.raw); }
HWY_INLINE hn::Mask<Tag> operator>(Floats a, Floats b) { return hn::Gt(a.raw, b.raw); }
HWY_INLINE hn::Mask<Tag> operator==(Floats a, Floats b) { return hn::Eq(a.raw, b.raw); }

HWY_INLINE Floats fma(Floats a, Floats b, Floats c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
HWY_INLINE Floats min(Floats a, Floats b) { return hn::Min(a.raw, b.raw); }
HWY_INLINE Floats max(Floats a, Floats b) { return hn::Max(a.raw, b.raw); }
HWY_INLINE Floats abs(Floats a) { return hn::Abs(a.raw); }
HWY_INLINE Floats sqrt(Floats a) { return hn::Sqrt(a.raw); }

HWY_INLINE Floats select(hn::Mask<Tag> mask, Floats yes, Floats no) {
  return hn::IfThenElse(mask, yes.raw, no.raw);
}

// e^x = 2^n e^r, with a minimax polynomial for e^r. It has half the operations of Highway's Exp,
// because it saturates at about 1e-38 and 1e38 instead of handling what lies beyond.
HWY_INLINE Floats exp(Floats x) {
  // Adding this rounds x / log(2) to the integer n, and leaves n plus the bias of a float's
  // exponent in the lowest bits, from where a shift makes 2^n.
  constexpr float kRounder = 0x1.8p23F + 127;
  x = min(max(x, -87.F), 87.F);
  const Floats shifted = fma(x, 1.44269504F, kRounder);
  const Floats r = fma(shifted - kRounder, -0.693147181F, x);
  const Floats high =
      fma(fma(fma(r, 8.31252697e-3F, 4.18901163e-2F), r, 0.166671145F), r, 0.499992318F);
  const Floats power = hn::BitCast(Tag(), hn::ShiftLeft<23>(hn::BitCast(IntTag(), shifted.raw)));
  return fma(fma(high, r, 1.F), r, 1.F) * power;
}

// It needs x >= 0. With 1 + x = 2^n m and m near 1, log(m) is a short series in s = (m - 1) / (m +
// 1).
HWY_INLINE Floats log1p(Floats x) {
  const auto bits = hn::BitCast(IntTag(), (x + 1.F).raw);
  const auto n = hn::ShiftRight<23>(bits - hn::BitCast(IntTag(), Floats(0.70710678F).raw));
  const Floats m = hn::BitCast(Tag(), bits - hn::ShiftLeft<23>(n));
  // For a small x, n is 0 and m - 1 is x less its last digits, so x itself is used. A NaN also
  // takes that way, and so is passed on.
  const Floats f = select(x > 0.4F, m - 1.F, x);
  const Floats s = f / (f + 2.F);
  const Floats series = fma(fma(fma(s * s, 0.2978771F, 0.399805F), s * s, 0.6666675F), s * s, 2.F);
  return fma(hn::ConvertTo(Tag(), n), 0.693147181F, s * series);
}

#define TABMLP_FORMULA HWY_INLINE
#include "mlp/formulas-inl.h"
#undef TABMLP_FORMULA
