// What the robust rule learns: a least-squares fit, the noise about it, and any bend. It scores any
// rows by itself, and is the same for a plane and for a curve.
#pragma once

#include "core/detect/misfit.h"
#include "core/model/curve.h"
#include "core/model/engine.h"
#include "core/model/response.h"
#include "core/profile/robust_distance.h"

namespace svrtrim {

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
  bool doubted = false;
  bool inlier = false;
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

  // Sets the standardised fitted values, and returns their variances.
  Vector predict(const Table& table, Vector& fitted, const Runtime& runtime) const;
  bool is_wild(const Table& table, Index i) const;
  void save(Record& record) const;
  static Detector load(const Record& record, const Table& table, const ModelSpec& model);
};

struct Learnt {
  std::optional<Detector> detector;  // Nothing if there are too few rows.
  Rows rows;
  std::vector<LeftOut> left_out;  // For each of the rows.
  Vector codes = {};              // The standardised responses that stand for a missing value.
};

// From these rows, which are in their canonical order.
Learnt learn_detector(const Table& table, const Rows& rows, const Vector& weights,
                      const ModelSpec& model, bool normal_tails, const Runtime& runtime);

}  // namespace svrtrim
