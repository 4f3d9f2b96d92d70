// The linear algebra of an interior-point step, in its two forms.
#pragma once

#include <Eigen/Cholesky>

#include "core/data/features.h"
#include "core/linear/cholesky.h"

namespace svrtrim {

// An intercept has no penalty, so any imbalance in it would make the gap infinite. It is charged
// as if it had this much per unit of cost, which only an imbalance near rounding level survives.
constexpr double kNominalPenalty = 1e-12;

// Holds the primal variables. A step changes each row's dual value by
// `pull - compliance * (change in its fitted value)` and restores stationarity.
class NewtonSystem {
 public:
  virtual ~NewtonSystem() = default;
  virtual Vector fitted(const Vector& dual) const = 0;
  // The objective without the rows' losses, and the gap that a lack of stationarity leaves.
  virtual Certificate certify(const Vector& dual) const = 0;
  // Of the terms that add up to a fitted value, and so decide its rounding error.
  virtual double term_size(const Vector& /*dual*/) const { return position.cwiseAbs().sum(); }
  // The least 1 / compliance that the factorisation can resolve.
  virtual double least_stiffness() const { return 0; }
  // How many more solves a step can afford, being cheap beside its factorisation.
  virtual Index spare_solves() const { return 0; }
  // False if the system cannot be factored.
  virtual bool factor(const Vector& compliance) = 0;
  // Returns the change in the fitted values.
  virtual Vector solve(const Vector& pull, const Vector& dual) = 0;
  virtual void advance(double length) = 0;

  Vector position;

 protected:
  Vector step_;
};

// constant - slope . x + x' curvature x / 2
struct Quadratic {
  double constant = 0;
  Vector slope;
  Matrix curvature;

  double at(const Vector& x) const { return constant + x.dot(0.5 * (curvature * x) - slope); }
};

// p by p: `position` holds the coefficients of z.
class PrimalSystem : public NewtonSystem {
 public:
  // The columns of z should be near orthonormal, with entries near 1.
  PrimalSystem(const Matrix& z, Quadratic rest, double total_cost, const Runtime& runtime);

  Vector fitted(const Vector& dual) const override;
  Certificate certify(const Vector& dual) const override;
  Index spare_solves() const override { return std::min<Index>(z_.cols() / 150, 4); }
  bool factor(const Vector& compliance) override;
  Vector solve(const Vector& pull, const Vector& dual) override;
  void advance(double length) override { position += length * step_; }

 private:
  Vector imbalance(const Vector& dual) const;

  const Matrix& z_;
  Quadratic rest_;
  const Runtime& runtime_;
  Cholesky penalty_factor_;
  Cholesky factor_;
};

// n by n: `position` holds the intercepts, and the dual values are the coefficients.
class KernelSystem : public NewtonSystem {
 public:
  // A large system needs the `runtime`, for threads and interrupts.
  KernelSystem(const Matrix& kernel, const Problem& problem, const Runtime* runtime = nullptr);

  Vector fitted(const Vector& dual) const override;
  Certificate certify(const Vector& dual) const override;
  double term_size(const Vector& dual) const override;
  double least_stiffness() const override;
  bool factor(const Vector& compliance) override;
  Vector solve(const Vector& pull, const Vector& dual) override;
  void advance(double length) override { position += length * step_; }

 private:
  const Matrix& kernel_;
  const Runtime* runtime_;
  Matrix membership_;
  Vector totals_;
  Vector stiffness_;
  Matrix solved_membership_;
  Cholesky factor_;
};

}  // namespace svrtrim
