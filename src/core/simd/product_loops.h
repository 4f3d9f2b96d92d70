// Matrix products of tall panels, in tiles that fill the registers.
#pragma once

#include "core/simd/wide_product_loops.h"

namespace svrtrim::simd::SVRTRIM_SET {

// Columns, beyond which a panel does not stay in the cache.
constexpr Size kWide = 96;

// Whether copying the left factor pays.
SVRTRIM_INLINE bool is_wide(const Panel& a, const Panel& b) {
  return a.cols > kWide && b.cols >= 24;
}

template <Size kLeft, Size kRight>
SVRTRIM_INLINE void cross_tile(const Panel& a, const Panel& b, Size i, Size j, double* out,
                               Size out_stride) {
  const double* left = a.data + i * a.stride;
  const double* right = b.data + j * b.stride;
  Pack sums[kLeft][kRight] = {};
  const Size whole = a.rows - a.rows % kLanes;
  for (Size row = 0; row < whole; row += kLanes) {
    Pack right_values[kRight];
    SVRTRIM_UNROLL
    for (Size v = 0; v < kRight; ++v) right_values[v] = load(right + v * b.stride + row);
    SVRTRIM_UNROLL
    for (Size u = 0; u < kLeft; ++u) {
      const Pack left_values = load(left + u * a.stride + row);
      SVRTRIM_UNROLL
      for (Size v = 0; v < kRight; ++v) sums[u][v] += left_values * right_values[v];
    }
  }
  SVRTRIM_UNROLL
  for (Size u = 0; u < kLeft; ++u) {
    SVRTRIM_UNROLL
    for (Size v = 0; v < kRight; ++v) {
      double sum = total(sums[u][v]);
      for (Size row = whole; row < a.rows; ++row) {
        sum += left[u * a.stride + row] * right[v * b.stride + row];
      }
      out[i + u + (j + v) * out_stride] += sum;
    }
  }
}

template <Size kRight>
SVRTRIM_TARGET static void cross_strip(const Panel& a, const Panel& b, Size j, bool symmetric,
                                       double* out, Size out_stride) {
  const Size needed = symmetric ? j + kRight : a.cols;
  Size i = 0;
  for (; i < needed && i + 4 <= a.cols; i += 4) cross_tile<4, kRight>(a, b, i, j, out, out_stride);
  for (; i < needed; ++i) cross_tile<1, kRight>(a, b, i, j, out, out_stride);
}

SVRTRIM_TARGET static void add_cross(Panel a, Panel b, bool symmetric, double* out,
                                     Size out_stride) {
  if (is_wide(a, b)) return wide_product<true>(a, b, symmetric, out, out_stride);
  Size j = 0;
  for (; j + 3 <= b.cols; j += 3) cross_strip<3>(a, b, j, symmetric, out, out_stride);
  for (; j < b.cols; ++j) cross_strip<1>(a, b, j, symmetric, out, out_stride);
}

template <Size kPacks, Size kCols>
SVRTRIM_INLINE void multiply_tile(const Panel& a, const Panel& b, Size row, Size j, Size depth,
                                  double* out, Size out_stride) {
  Pack sums[kCols][kPacks] = {};
  for (Size k = 0; k < depth; ++k) {
    Pack values[kPacks];
    SVRTRIM_UNROLL
    for (Size u = 0; u < kPacks; ++u) values[u] = load(a.data + k * a.stride + row + u * kLanes);
    SVRTRIM_UNROLL
    for (Size v = 0; v < kCols; ++v) {
      const Pack factor = repeat(b.data[k + (j + v) * b.stride]);
      SVRTRIM_UNROLL
      for (Size u = 0; u < kPacks; ++u) sums[v][u] += values[u] * factor;
    }
  }
  SVRTRIM_UNROLL
  for (Size v = 0; v < kCols; ++v) {
    SVRTRIM_UNROLL
    for (Size u = 0; u < kPacks; ++u) {
      store(out + (j + v) * out_stride + row + u * kLanes, sums[v][u]);
    }
  }
}

template <Size kPacks, Size kCols>
SVRTRIM_TARGET static void multiply_strip(const Panel& a, const Panel& b, Size j, double* out,
                                          Size out_stride) {
  const Size depth = used_depth(b, j, kCols);
  Size row = 0;
  for (; row + kPacks * kLanes <= a.rows; row += kPacks * kLanes) {
    multiply_tile<kPacks, kCols>(a, b, row, j, depth, out, out_stride);
  }
  for (; row + kLanes <= a.rows; row += kLanes) {
    multiply_tile<1, kCols>(a, b, row, j, depth, out, out_stride);
  }
  // The last rows get a pack too, since a scalar loop may round identical rows differently.
  if (row > 0 && row < a.rows) {
    multiply_tile<1, kCols>(a, b, a.rows - kLanes, j, depth, out, out_stride);
    return;
  }
  for (; row < a.rows; ++row) {
    for (Size v = j; v < j + kCols; ++v) {
      double sum = 0;
      for (Size k = 0; k < depth; ++k) sum += a.data[k * a.stride + row] * b.data[k + v * b.stride];
      out[v * out_stride + row] = sum;
    }
  }
}

SVRTRIM_TARGET static void multiply(Panel a, Panel b, double* out, Size out_stride) {
  if (is_wide(a, b)) return wide_product<false>(a, b, false, out, out_stride);
  if (a.cols > kWide && b.cols == 1) return wide_combination(a, b.data, out);
  Size j = 0;
  for (; j + 4 <= b.cols; j += 4) multiply_strip<3, 4>(a, b, j, out, out_stride);
  for (; j < b.cols; ++j) multiply_strip<6, 1>(a, b, j, out, out_stride);
}

}  // namespace svrtrim::simd::SVRTRIM_SET
