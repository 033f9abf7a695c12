// Dense and sparse matrix products.

// A tile's sums stay in registers: 6 x 2 vectors of the 16 that AVX2 has, 6 x 4 where there are 32.
inline constexpr int kTileVectors = (HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3) ? 2 : 4;
// B's panel of this depth stays in the first-level cache while tiles of A pass it.
inline constexpr int kPanelDepth = 192;

#define TABMLP_UNROLLED _Pragma("GCC unroll 8")

template <int kRows, int kVectors, bool kTransposed>
HWY_INLINE void multiply_tile(const Product& p, int row, int column) {
  const View c = p.c.from(row, column);
  Floats sums[kRows][kVectors];
  if (p.into == Into::add || p.bias != nullptr) {
    const ConstView start = p.into == Into::add ? ConstView(c) : ConstView{p.bias + column, 0};
    TABMLP_UNROLLED for (int r = 0; r < kRows; ++r) {
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) sums[r][v] = load(start[r] + v * kLanes);
    }
  }

  const std::size_t a_stride = p.a.stride;
  const std::size_t b_stride = p.b.stride;
  const float* a = kTransposed ? p.a.data + row : p.a[row];
  const float* b = p.b.data + column;
  _Pragma("GCC unroll 2") for (int left = p.depth; left > 0; --left) {
    Floats panel[kVectors];
    TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) panel[v] = load(b + v * kLanes);
    TABMLP_UNROLLED for (int r = 0; r < kRows; ++r) {
      const Floats factor = kTransposed ? a[r] : a[r * a_stride];
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = fma(factor, panel[v], sums[r][v]);
      }
    }
    a += kTransposed ? a_stride : 1;
    b += b_stride;
  }

  const auto write = [&](View to, bool times_old) HWY_ATTR {
    TABMLP_UNROLLED for (int r = 0; r < kRows; ++r) {
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) {
        float* at = to[r] + v * kLanes;
        store(times_old ? load(at) * sums[r][v] : sums[r][v], at);
      }
    }
  };
  if (p.into != Into::chain) return write(c, false);
  write(c, true);
  if (p.also != nullptr) write(View{p.also, c.stride}.from(row, column), true);
}

template <int kVectors, bool kTransposed>
HWY_NOINLINE HWY_FLATTEN void multiply_panel(const Product p, int column) {
  int row = 0;
  // Eight rows go as two tiles of four: one of two has too few sums to hide their latency.
  for (; p.rows - row >= 6 && p.rows - row != 8; row += 6) {
    multiply_tile<6, kVectors, kTransposed>(p, row, column);
  }
  for (; p.rows - row >= 4; row += 4) multiply_tile<4, kVectors, kTransposed>(p, row, column);
  for (; row < p.rows; ++row) multiply_tile<1, kVectors, kTransposed>(p, row, column);
}

template <bool kTransposed, int kVectors = kTileVectors>
void multiply_panels(const Product& p, int column = 0) {
  for (; p.columns - column > (kVectors - 1) * kLanes; column += kVectors * kLanes) {
    multiply_panel<kVectors, kTransposed>(p, column);
  }
  if constexpr (kVectors > 1) multiply_panels<kTransposed, kVectors - 1>(p, column);
}

// A depth too small to pay for setting up tiles: B stays in registers, and the rows stream past.
template <int kDepth = 8>
HWY_NOINLINE void multiply_shallow(const Product p) {
  if constexpr (kDepth > 1) {
    if (p.depth < kDepth) return multiply_shallow<kDepth - 1>(p);
  }
  for (int column = 0; column < p.columns; column += kLanes) {
    Floats panel[kDepth];
    TABMLP_UNROLLED for (int k = 0; k < kDepth; ++k) panel[k] = load(p.b[k] + column);
    const Floats bias = p.bias != nullptr ? load(p.bias + column) : 0.F;
    const auto product = [&](int row, Floats sum) HWY_ATTR {
      TABMLP_UNROLLED for (int k = 0; k < kDepth; ++k) sum = fma(p.a[row][k], panel[k], sum);
      return sum;
    };
    const View c = p.c.from(0, column);
    if (p.into == Into::replace) {
      for (int row = 0; row < p.rows; ++row) store(product(row, bias), c[row]);
    } else if (p.into == Into::add) {
      for (int row = 0; row < p.rows; ++row) store(product(row, load(c[row])), c[row]);
    } else {
      const View also = View{p.also, c.stride}.from(0, column);
      for (int row = 0; row < p.rows; ++row) {
        const Floats sum = product(row, 0.F);
        store(load(c[row]) * sum, c[row]);
        if (also.data != nullptr) store(load(also[row]) * sum, also[row]);
      }
    }
  }
}

// One row has no tile to fill, so it takes its independent sums from a wider panel.
template <int kVectors = 8>
HWY_NOINLINE HWY_FLATTEN void multiply_row(const Product p, int column = 0) {
  for (; p.columns - column > (kVectors - 1) * kLanes; column += kVectors * kLanes) {
    multiply_tile<1, kVectors, false>(p, 0, column);
  }
  if constexpr (kVectors > 1) multiply_row<kVectors / 2>(p, column);
}

void multiply(const Product& whole) {
  if (!whole.a_transposed && whole.rows == 1) return multiply_row(whole);
  if (!whole.a_transposed && whole.depth > 0 && whole.depth <= 8) return multiply_shallow(whole);
  const int parts = whole.into == Into::chain ? 1 : std::max(1, ceil_div(whole.depth, kPanelDepth));
  Product p = whole;
  for (int part = 0, done = 0; part < parts; ++part, done += p.depth) {
    p.depth = (whole.depth - done) / (parts - part);
    p.a = p.a_transposed ? whole.a.from(done) : whole.a.from(0, done);
    p.b = whole.b.from(done);
    p.a_transposed ? multiply_panels<true>(p) : multiply_panels<false>(p);
    p.into = Into::add;
  }
}

// Packing would cost a narrow product more than it saves.
void multiply_roughly(const Product& p) {
  (p.columns >= 16 && p.depth >= 16 ? multiply_bf16 : multiply)(p);
}

template <int kVectors>
HWY_INLINE void gather_panels(std::span<const SparseEntry> entries, ConstView source, int column,
                              int columns, const float* start, float* out) {
  for (; columns - column > (kVectors - 1) * kLanes; column += kVectors * kLanes) {
    Floats sums[kVectors];
    if (start != nullptr) {
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) sums[v] =
          load(start + column + v * kLanes);
    }
    for (const SparseEntry& entry : entries) {
      const float* row = source[entry.index] + column;
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) {
        sums[v] = fma(entry.value, load(row + v * kLanes), sums[v]);
      }
    }
    const auto inside =
        hn::FirstN(Tag(), std::min(kLanes, columns - column - (kVectors - 1) * kLanes));
    sums[kVectors - 1] = select(inside, sums[kVectors - 1], 0.F);
    TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) store(sums[v], out + column + v * kLanes);
  }
  if constexpr (kVectors > 1) {
    gather_panels<kVectors / 2>(entries, source, column, columns, start, out);
  }
}

void gather(std::span<const SparseEntry> entries, ConstView source, int columns, const float* start,
            float* out) {
  gather_panels<8>(entries, source, 0, columns, start, out);
}

// Highway's scalar target has no four-lane vectors; the compiler's own exist everywhere.
void transpose(ConstView source, int rows, int columns, View out) {
  using Quad = float __attribute__((vector_size(16), may_alias));
  for (int column = 0; column < columns; column += 4) {
    for (int row = 0; row < rows; row += 4) {
      const auto in = [&](int r) {
        return *reinterpret_cast<const Quad*>(source[row + r] + column);
      };
      const auto to = [&](int c) { return reinterpret_cast<Quad*>(out[column + c] + row); };
      const Quad top_left = __builtin_shufflevector(in(0), in(1), 0, 4, 1, 5);
      const Quad top_right = __builtin_shufflevector(in(0), in(1), 2, 6, 3, 7);
      const Quad low_left = __builtin_shufflevector(in(2), in(3), 0, 4, 1, 5);
      const Quad low_right = __builtin_shufflevector(in(2), in(3), 2, 6, 3, 7);
      *to(0) = __builtin_shufflevector(top_left, low_left, 0, 1, 4, 5);
      *to(1) = __builtin_shufflevector(top_left, low_left, 2, 3, 6, 7);
      *to(2) = __builtin_shufflevector(top_right, low_right, 0, 1, 4, 5);
      *to(3) = __builtin_shufflevector(top_right, low_right, 2, 3, 6, 7);
    }
  }
}

template <int kVectors = 4>
void sum_rows(ConstView source, int rows, int columns, float* out) {
  int column = 0;
  for (; columns - column > (kVectors - 1) * kLanes; column += kVectors * kLanes) {
    Floats sums[kVectors];
    int row = 0;
    for (; row + 4 <= rows; row += 4) {
      TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) {
        const ConstView at = source.from(row, column + v * kLanes);
        sums[v] = sums[v] + ((load(at[0]) + load(at[1])) + (load(at[2]) + load(at[3])));
      }
    }
    TABMLP_UNROLLED for (int v = 0; v < kVectors; ++v) {
      for (int r = row; r < rows; ++r) sums[v] = sums[v] + load(source[r] + column + v * kLanes);
      store(sums[v], out + column + v * kLanes);
    }
  }
  if constexpr (kVectors > 1)
    sum_rows<1>(source.from(0, column), rows, columns - column, out + column);
}

#undef TABMLP_UNROLLED
