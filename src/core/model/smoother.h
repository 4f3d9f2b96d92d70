// Weighted least squares, with an optional ridge: the robust rule's way to refit. Unlike an SVR it
// has an exact leave-one-out residual for every row.
#pragma once

#include "core/data/features.h"
#include "core/runtime.h"

namespace svrtrim {

struct Smoothed {
  Vector theta;
  Vector residual;
  Vector variance;   // Of each fitted value, for noise of variance 1 at weight 1.
  Matrix transform;  // The features times this have that variance as their squared length.
};

class Learner {
 public:
  virtual ~Learner() = default;
  virtual bool penalised() const = 0;
  virtual Smoothed at(const Vector& theta) const = 0;
  // Moves `fit` to the optimum. A coefficient that the weighted rows say nothing about stays put,
  // and has a vast variance.
  virtual void refit(const Vector& weights, Smoothed& fit) const = 0;
};

// On dense features.
class Smoother : public Learner {
 public:
  Smoother(const Features& design, const Vector& y, Matrix penalty, const Runtime& runtime);

  Index cols() const { return design_.cols(); }
  const Vector& y() const { return y_; }

  bool penalised() const override { return !penalty_.isZero(0); }
  Smoothed at(const Vector& theta) const override;
  void refit(const Vector& weights, Smoothed& fit) const override;

  // The two halves of refit(), so that one set of products can serve several strengths of ridge.
  Matrix products(const Vector& weights, const Smoothed& fit) const;
  void finish(const Matrix& products, double ridge, Smoothed& fit) const;

 private:
  const Features& design_;
  const Vector& y_;
  Matrix penalty_;
  const Runtime& runtime_;
};

// Each row's residual from the fit without it.
Vector deleted_residuals(const Smoothed& fit, const Vector& weights);

}  // namespace svrtrim
