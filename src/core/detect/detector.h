// What the robust rule learns: a least-squares fit, the noise about it, and any bend. It scores any
// rows by itself, and is the same for a plane and for a curve.
#pragma once

#include "core/detect/misfit.h"
#include "core/model/curve.h"
#include "core/model/engine.h"
#include "core/model/response.h"
#include "core/profile/robust_distance.h"

namespace svrtrim {

struct RobustSpec {
  double level = 0.05;
  bool normal_tails = false;
  bool any_crowd = false;
};

// The columns that the detector fits. A kernel sees each level of a factor as a column, so that the
// coding makes no difference.
class DetectorColumns : public Columns {
 public:
  DetectorColumns(const Table& table, bool linear);
  DetectorColumns(const DetectorColumns&) = delete;
  DetectorColumns& operator=(const DetectorColumns&) = delete;

  Rows indicators;

 private:
  Matrix levels_;
};

// A row that the detector was learnt from, as it would look if it had not been.
struct LeftOut {
  Residual residual;
  Estimate bend;
  bool unsupported = false;
  bool glaring = false;
  bool inlier = false;
  bool in_crowd = false;
  bool accused = false;  // As one of the few, even if the spread then explained it.
  bool absurd = false;
};

struct Detector {
  bool intercept = true;
  ResponseScale response;
  Curve curve;
  Matrix landmarks;
  Vector theta;
  Matrix transform;  // The features times this have the fit's variance as their squared length.
  // A line for each level of the coded factors: its effect's variance, and its effect on each
  // standardised column. The effects on the response end `theta`.
  Matrix levels;
  Noise noise;
  Additive bend;
  double bend_share = 0;
  double typical_scale = 0;
  RobustDistance distance;
  Vector ties;  // As in ColumnProfile.
  Vector tie_shares;
  // No tail explains a residual beyond this, at a weight of 1.
  double glaring_residual = kInfinity;
  // A predictor beyond so many robust standard deviations is no part of its column's tail.
  double wild_score = kInfinity;
  // Any other row is only a suspect unless its score is beyond this.
  double crowd_score = 0;
  double crowd_share = 0;  // Of the rule's own rows, that were kept as a crowd.

  // Sets the standardised fitted values, and returns their variances.
  Vector predict(const Table& table, Vector& fitted, const Runtime& runtime) const;
  // How far out its furthest predictor is.
  double predictor_score(const Table& table, Index i) const;
  void save(Record& record) const;
  static Detector load(const Record& record, const Table& table, const ModelSpec& model);
};

struct Learnt {
  std::optional<Detector> detector;  // Nothing if there are too few rows.
  Rows rows;
  std::vector<LeftOut> left_out;  // For each of the rows.
  Vector codes = {};              // The standardised responses that stand for a missing value.
  KeptCrowd crowd = {};
};

// The size that row i's residual would have at a precision weight of 1.
inline double unit_weight_size(const Table& table, Index i, double residual) {
  return std::abs(residual) * (table.precisions() != nullptr ? std::sqrt(table.weights[i]) : 1);
}

// From these rows, which are in their canonical order.
Learnt learn_detector(const Table& table, const Rows& rows, const Vector& weights,
                      const ModelSpec& model, const RobustSpec& spec, const Runtime& runtime);

}  // namespace svrtrim
