// Matrix products too wide for the cache. The left factor is copied, a part at a time, into the
// order in which the tiles read it (Goto and van de Geijn 2008).
#pragma once

#include <algorithm>
#include <memory>

#include "core/simd/pack.h"

namespace svrtrim::simd::SVRTRIM_SET {

constexpr Size kWidePacks = 3;
constexpr Size kWideRows = kWidePacks * kLanes;
constexpr Size kWideCols = 4;
// A part fits the second cache, and the right factor's share of a tile fits the first.
constexpr Size kPartRows = 120;
constexpr Size kPartDepth = 256;

// The rows of b that matter to these columns. Skipping trailing zeros halves the work when b is
// triangular.
SVRTRIM_INLINE Size used_depth(const Panel& b, Size j, Size cols) {
  Size depth = 0;
  for (Size v = j + cols - 1; v >= j; --v) {
    const double* column = b.data + v * b.stride;
    Size end = b.rows;
    for (; end >= depth + 4 * kLanes; end -= 4 * kLanes) {
      Pack size = {};
      SVRTRIM_UNROLL
      for (Size u = 1; u <= 4; ++u) {
        const Pack values = load(column + end - u * kLanes);
        size += larger(values, -values);
      }
      if (total(size) != 0) break;
    }
    while (end > depth && column[end - 1] == 0) --end;
    depth = end;
  }
  return depth;
}

// Copies a tile's rows of a, or of its transpose, from `first` on. Missing rows are zeros.
template <bool kTransposed>
SVRTRIM_INLINE void copy_tile(const double* first, Size stride, Size rows, Size depth, double* to) {
  const Size row_step = kTransposed ? stride : 1;
  for (Size k = 0; k < depth; ++k, first += kTransposed ? 1 : stride, to += kWideRows) {
    if (rows < kWideRows) {
      for (Size i = 0; i < kWideRows; ++i) to[i] = i < rows ? first[i * row_step] : 0;
    } else if (kTransposed) {
      SVRTRIM_UNROLL
      for (Size i = 0; i < kWideRows; ++i) to[i] = first[i * row_step];
    } else {
      SVRTRIM_UNROLL
      for (Size u = 0; u < kWidePacks; ++u) store(to + u * kLanes, load(first + u * kLanes));
    }
  }
}

// Sums go on from `out`, unless they are `fresh`, so they round alike however the depth is split.
SVRTRIM_INLINE void whole_tile(const double* left, const Panel& b, bool fresh, double* out,
                               Size out_stride) {
  Pack sums[kWideCols][kWidePacks];
  const double* right[kWideCols];
  SVRTRIM_UNROLL
  for (Size v = 0; v < kWideCols; ++v) {
    right[v] = b.data + (v < b.cols ? v : 0) * b.stride;
    SVRTRIM_UNROLL
    for (Size u = 0; u < kWidePacks; ++u) {
      sums[v][u] = fresh ? Pack{} : load(out + v * out_stride + u * kLanes);
    }
  }
  for (Size k = 0; k < b.rows; ++k, left += kWideRows) {
    Pack values[kWidePacks];
    SVRTRIM_UNROLL
    for (Size u = 0; u < kWidePacks; ++u) values[u] = load(left + u * kLanes);
    SVRTRIM_UNROLL
    for (Size v = 0; v < kWideCols; ++v) {
      const Pack factor = repeat(right[v][k]);
      SVRTRIM_UNROLL
      for (Size u = 0; u < kWidePacks; ++u) sums[v][u] += values[u] * factor;
    }
  }
  SVRTRIM_UNROLL
  for (Size v = 0; v < kWideCols; ++v) {
    SVRTRIM_UNROLL
    for (Size u = 0; u < kWidePacks; ++u) store(out + v * out_stride + u * kLanes, sums[v][u]);
  }
}

// The copied part times up to a tile's columns of b.
SVRTRIM_TARGET static void part_strip(const double* part, Size rows, Size part_depth, Panel b,
                                      bool fresh, double* out, Size out_stride) {
  for (Size row = 0; row < rows; row += kWideRows) {
    const double* left = part + row * part_depth;
    const Size height = rows - row < kWideRows ? rows - row : kWideRows;
    if (height == kWideRows && b.cols == kWideCols) {
      whole_tile(left, b, fresh, out + row, out_stride);
      continue;
    }
    double edge[kWideCols * kWideRows] = {};
    const Size bytes = height * static_cast<Size>(sizeof(double));
    for (Size v = 0; !fresh && v < b.cols; ++v) {
      std::memcpy(edge + v * kWideRows, out + v * out_stride + row, bytes);
    }
    whole_tile(left, b, false, edge, kWideRows);
    for (Size v = 0; v < b.cols; ++v) {
      std::memcpy(out + v * out_stride + row, edge + v * kWideRows, bytes);
    }
  }
}

// out = a b for one column b. Few columns of a are read at a time, which the processor can follow.
SVRTRIM_TARGET static void wide_combination(const Panel& a, const double* b, double* out) {
  constexpr Size kColumns = 8;
  std::fill(out, out + a.rows, 0.0);
  for (Size first = 0; first < a.cols; first += kColumns) {
    const double* columns[kColumns];
    Pack factors[kColumns];
    SVRTRIM_UNROLL
    for (Size k = 0; k < kColumns; ++k) {
      columns[k] = a.data + std::min(first + k, a.cols - 1) * a.stride;
      factors[k] = repeat(first + k < a.cols ? b[first + k] : 0);
    }
    Size row = 0;
    for (; row + kLanes <= a.rows; row += kLanes) {
      Pack sum = load(out + row);
      SVRTRIM_UNROLL
      for (Size k = 0; k < kColumns; ++k) sum += load(columns[k] + row) * factors[k];
      store(out + row, sum);
    }
    const Size rest = a.rows - row;
    Pack sum = load_some(out + row, rest);
    for (Size k = 0; k < kColumns; ++k) sum += load_some(columns[k] + row, rest) * factors[k];
    for (Size lane = 0; lane < rest; ++lane) out[row + lane] = sum[lane];
  }
}

// out = a b, or out += a'b. With `upper`, only the upper triangle is sure to be filled.
template <bool kCross>
SVRTRIM_TARGET static void wide_product(const Panel& a, const Panel& b, bool upper, double* out,
                                        Size out_stride) {
  struct alignas(64) Part {
    double values[kPartRows * kPartDepth];
  };
  const std::unique_ptr<Part> part(new Part);
  const std::unique_ptr<Size[]> depths(new Size[b.cols / kWideCols + 1]);
  for (Size j = 0; j < b.cols; j += kWideCols) {
    depths[j / kWideCols] = kCross ? b.rows : used_depth(b, j, std::min(kWideCols, b.cols - j));
  }
  const Size all_rows = kCross ? a.cols : a.rows;
  for (Size from = 0; from < b.rows; from += kPartDepth) {
    const Size depth = std::min(kPartDepth, b.rows - from);
    for (Size first = 0; first < all_rows; first += kPartRows) {
      const Size rows = std::min(kPartRows, all_rows - first);
      for (Size row = first; row < first + rows; row += kWideRows) {
        copy_tile<kCross>(a.data + (kCross ? from + row * a.stride : row + from * a.stride),
                          a.stride, all_rows - row, depth, part->values + (row - first) * depth);
      }
      for (Size j = upper ? first : 0; j < b.cols; j += kWideCols) {
        const Size used = std::min(depth, depths[j / kWideCols] - from);
        if (used <= 0 && from > 0) continue;
        const Size tiles = upper ? (j - first + kWideCols - 1) / kWideRows + 1 : rows;
        part_strip(part->values, std::min(rows, tiles * kWideRows), depth,
                   {b.data + j * b.stride + from, used, std::min(kWideCols, b.cols - j), b.stride},
                   !kCross && from == 0, out + j * out_stride + first, out_stride);
      }
    }
  }
}

}  // namespace svrtrim::simd::SVRTRIM_SET
