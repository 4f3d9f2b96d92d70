// The inner loops, compiled for any processor, for AVX2 with FMA, and for AVX-512.
#pragma once

#include <cstddef>

// MinGW can misalign AVX values on the Windows stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define SVRTRIM_HAS_AVX
#endif

namespace svrtrim::simd {

using Size = std::ptrdiff_t;

// Loops marked "padded" need a length that is a multiple of this.
constexpr Size kPadding = 32;

inline Size padded(Size count) { return (count + kPadding - 1) / kPadding * kPadding; }

// A column-major matrix.
struct Panel {
  const double* data;
  Size rows;
  Size cols;
  Size stride;
};

// Weighted sums of the standardised values within a fence, and the range of all weighted values.
struct Moments {
  double weight;
  double sum;
  double squares;
  double low;
  double high;
};

template <typename Real>
struct KernelLoops;

struct Loops {
  Size lanes;  // Doubles in a register.
  bool (*all_finite)(const double* x, Size count);
  // Also starts to fetch as many values from `next`.
  void (*standardise)(const double* x, Size count, double centre, double factor, const double* next,
                      double* out);
  Moments (*moments)(const double* x, const double* weights, Size count, double centre,
                     double factor, double fence);
  // out += a'b; with `symmetric`, only the upper triangle is sure to be filled.
  void (*add_cross)(Panel a, Panel b, bool symmetric, double* out, Size out_stride);
  // out = a b
  void (*multiply)(Panel a, Panel b, double* out, Size out_stride);
  // In place.
  void (*exp)(double* x, Size count);
  void (*log)(double* x, Size count);
  const KernelLoops<double>* double_kernel;
  const KernelLoops<float>* single_kernel;
};

const Loops& portable_loops();
// Null where the processor or the platform lacks the instructions.
const Loops* avx2_loops();
const Loops* avx512_loops();

// The set in use: the widest there is, unless it has been limited.
const Loops& loops();
void limit_lanes(Size most);

}  // namespace svrtrim::simd
