// The normal equations of dense columns and coded factors together. The coefficients are those of
// the columns, and then the effects of the levels. The columns are solved for in what the factors
// leave of them, as in the Frisch-Waugh theorem.
#pragma once

#include "core/data/features.h"
#include "core/panel/level_system.h"

namespace svrtrim {

// Some features, less the effects that x's factors have on each.
class Within : public Features {
 public:
  Within(const Features& features, const Columns& x, const Matrix& effects)
      : features_(features), x_(x), effects_(effects) {}

  Index rows() const override { return features_.rows(); }
  Index cols() const override { return features_.cols(); }
  void load(RowRun run, MatrixSlice out) const override;

 private:
  const Features& features_;
  const Columns& x_;
  const Matrix& effects_;
};

// The columns of `values`, and the factors of x.
Columns beside_factors(const Matrix& values, const Columns& x);

// Each row's fitted value.
Vector panel_product(const Columns& x, const VectorView& coefficients);
// The sum of the values times each column and dummy.
Vector panel_sums(const Columns& x, const VectorView& values);

class PanelSystem {
 public:
  PanelSystem(const Columns& x, const Runtime& runtime);

  // `penalty` is on the columns and `ridge` on the levels. False on failure.
  bool factor(const Vector& weights, const Matrix& penalty, const Vector& ridge);
  Vector solve(const Vector& b) const;

  const LevelSystem& levels() const { return levels_; }
  // Of each level on each column.
  const Matrix& column_effects() const { return column_effects_; }
  // The weighted products of what the factors leave of the columns.
  const Matrix& within_gram() const { return within_gram_; }
  // What is left of a row's columns, times this, has the slopes' part of its variance as its
  // squared length.
  Matrix transform() const;
  // Of each fitted value, for noise of variance 1 at weight 1.
  Vector variances() const;

 private:
  const Columns& x_;
  const Runtime& runtime_;
  StandardisedColumns columns_;
  LevelSystem levels_;
  Matrix column_effects_;
  Matrix within_gram_;
  Matrix schur_;
  Cholesky factor_;
};

}  // namespace svrtrim
