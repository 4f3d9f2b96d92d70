// The two-class fit with k chosen, and its refit.
#pragma once

#include <cstdint>

#include "core/margin/soft_margin.h"

namespace svrtrim {

enum class InfluenceSource : std::uint8_t { kGiven, kCriterion, kCrossValidation };

// No solution with w != 0 exists at the k asked for, or at any k.
struct NoMargin : std::runtime_error {
  NoMargin(double asked, double smallest, double largest)
      : std::runtime_error("no margin"), asked_k(asked), smallest_k(smallest), largest_k(largest) {}

  double asked_k;
  double smallest_k;
  double largest_k;
  Index pair = 0;  // Of classes.
};

struct ClassifierSpec {
  ModelSpec model;
  std::optional<double> influence;
  Limits limits;
};

// What is reported of the boundary between two classes.
struct Boundary {
  double k = 0;
  InfluenceSource source = InfluenceSource::kGiven;
  bool balanced = false;  // One class lay within the other, so they were given equal weight.
  double lower = 0;       // The thresholds on w . x, in the data's units.
  double upper = 0;
  double half_width = 0;  // Between them.
  double norm = 0;
  double errors = 0;  // The weight on the wrong side.
};

class TwoClass {
 public:
  // `side` is 1 for the positive class and -1 for the other.
  TwoClass(Columns x, Vector side, const ClassifierSpec& spec, const Runtime& runtime);

  // Fits the weighted rows.
  void fit(const Vector& weights);
  // Fits some of the rows that gave the `first` boundary, with the same k if that serves as well.
  void refit(const Vector& weights, const Vector& first_weights, const Boundary& first);

  const Solution& solution() const { return margin_.solution; }
  Vector decisions() const { return margin_.decisions(side_); }
  Predictor predictor() const;
  Boundary boundary(const Vector& weights) const;

 private:
  // Throws NoMargin if one class lies within the other.
  void fit_as_weighted(const Vector& weights);
  void fit_balanced(const Vector& weights);
  double errors(const Vector& weights) const;

  Columns x_;
  Vector side_;
  ClassifierSpec spec_;
  const Runtime& runtime_;
  std::unique_ptr<Engine> engine_;
  InfluenceSource source_ = InfluenceSource::kGiven;
  bool balanced_ = false;
  Margin margin_;
};

}  // namespace svrtrim
