// Support vector regression in the data's units, with defaults filled in and refits warm-started.
#pragma once

#include "core/model/engine.h"
#include "core/model/fitter.h"
#include "core/model/response.h"

namespace svrtrim {

enum class LossType { kEpsilon, kLaplace, kHuber, kGaussian };

struct RegressionSpec {
  ModelSpec model;
  LossType loss = LossType::kEpsilon;
  std::optional<double> cost;
  std::optional<double> epsilon;
  Limits limits;
};

struct RegressionData {
  Columns x;
  VectorView y;
  const double* precisions = nullptr;  // The part of each weight that is an inverse variance.
};

class Regression : public Fitter {
 public:
  Regression(RegressionData data, const RegressionSpec& spec, const Runtime& runtime);

  // Fits the rows with a positive weight, and takes the scaling and the defaults from them.
  void fit(const Vector& weights) override;
  // Only settles the scaling and the defaults.
  void prepare(const Vector& weights);
  // Fits the same rows with other settings, starting from the last fit.
  void solve(double cost, double epsilon);

  const ModelSpec& model() const { return spec_.model; }
  double cost() const { return cost_; }
  double epsilon() const { return epsilon_; }
  double gamma() const { return model_.kernel.gamma; }
  double fitted(Index i) const { return scale_.centre + scale_.spread * solution_->fitted[i]; }
  double residual(Index i) const { return scale_.spread * (problem_.y[i] - solution_->fitted[i]); }
  double dual(Index i) const { return scale_.spread * solution_->dual[i]; }
  // Residuals below this may be rounding or solver error.
  double resolution() const;
  const Solution& standardised_solution() const { return *solution_; }
  double spread() const { return scale_.spread; }
  Predictor predictor() const;

 private:
  void prepare_weighted(const Vector& weights);
  void restandardise(const Vector& weights);
  void attach_engine(const Vector& weights, double gamma);

  RegressionData data_;
  RegressionSpec spec_;
  const Runtime& runtime_;
  ModelSpec model_;
  ResponseScale scale_;
  std::unique_ptr<Engine> engine_;
  Problem problem_;
  double cost_factor_ = 1;  // The problem's costs over the weights.
  double cost_ = 0;
  double epsilon_ = 0;
  std::optional<Solution> solution_;
};

}  // namespace svrtrim
