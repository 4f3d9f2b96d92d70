#include "core/detect/detector.h"

#include <algorithm>
#include <cmath>

#include "core/detect/panel_detector.h"
#include "core/linear/passes.h"
#include "core/profile/far_values.h"

namespace svrtrim {

DetectorColumns::DetectorColumns(const Table& table, bool linear) : Columns(table.x) {
  if (linear) return;
  const Rows numeric = table.numeric_columns();
  data = table.x.select(numeric).data;
  Index levels = 0;
  for (Index k = 0; k < length(table.variables); ++k) {
    const Variable& variable = table.variables[k];
    levels += variable.levels;
    const bool seen = std::any_of(numeric.begin(), numeric.end(), [&](Index j) {
      return std::count(table.sources[j].begin(), table.sources[j].end(), k) > 0;
    });
    if (!seen && !variable.is_factor()) data.push_back(variable.values);
  }
  levels_.setZero(rows, levels);
  for (const Variable& variable : table.variables) {
    const Index first = length(indicators);
    for (Index i = 0; variable.is_factor() && i < rows; ++i)
      levels_(i, first + variable.level(i)) = 1;
    for (Index level = 0; level < variable.levels; ++level) {
      indicators.push_back(cols());
      data.push_back(levels_.col(first + level).data());
    }
  }
}

Vector Detector::predict(const Table& table, Vector& fitted, const Runtime& runtime) const {
  if (!table.x.factors.empty()) return predict_panel(*this, table.x, fitted, runtime);
  const DetectorColumns x(table, curve.kernel.type == KernelType::kLinear);
  const CurveBasis basis(x, intercept, curve, landmarks);
  fitted = long_vector(table.rows());
  return row_squares(basis.design, transform, runtime, &theta, &fitted);
}

double Detector::predictor_score(const Table& table, Index i) const {
  return landmarks.rows() > 0 ? 0 : furthest_value(table.x, table.size_columns(), curve.scaling, i);
}

void Detector::save(Record& record) const {
  record.set("response", Eigen::Vector2d(response.centre, response.spread));
  record.set("centre", curve.scaling.centre);
  record.set("spread", curve.scaling.spread);
  record.set("gamma", curve.kernel.gamma);
  record.set("straight", curve.straight);
  record.set("landmarks", landmarks);
  record.set("theta", theta);
  record.set("transform", transform);
  if (levels.size() > 0) record.set("levels", levels);
  record.set("scale", response.spread * typical_scale);
  record.set("bend_share", bend_share);
  record.set("ties", ties);
  record.set("tie_shares", tie_shares);
  record.set("glaring_residual", glaring_residual);
  record.set("wild_score", wild_score);
  record.set("crowd_score", crowd_score);
  record.set("crowd_share", crowd_share);
  noise.save(record);
  bend.save("bend", record);
  distance.save(record);
}

Detector Detector::load(const Record& record, const Table& table, const ModelSpec& model) {
  const Index cols = DetectorColumns(table, model.linear()).cols();
  Detector loaded;
  loaded.intercept = model.intercept;
  loaded.response.centre = record.vector("response", 2)[0];
  loaded.response.spread = record.vector("response", 2)[1];
  loaded.curve = {model.kernel,
                  {record.vector("centre", cols), record.vector("spread", cols)},
                  0,
                  record.positions("straight", cols)};
  loaded.curve.kernel.gamma = record.number("gamma");
  loaded.landmarks = record.matrix("landmarks", Record::kAnySize, cols);
  const Index levels = table.x.levels();
  const Index features = (model.intercept && levels == 0 ? 1 : 0) + length(loaded.curve.straight) +
                         loaded.landmarks.rows();
  if (levels > 0) loaded.levels = record.matrix("levels", levels, 1 + cols);
  if (levels > 0 && features != cols) throw Damaged("straight");
  loaded.theta = record.vector("theta", features + levels);
  loaded.transform = record.matrix("transform", features);
  loaded.typical_scale = record.number("scale") / loaded.response.spread;
  loaded.bend_share = record.number("bend_share");
  loaded.ties = record.vector("ties");
  loaded.tie_shares = record.vector("tie_shares", loaded.ties.size());
  loaded.glaring_residual = record.number("glaring_residual");
  loaded.wild_score = record.number("wild_score");
  loaded.crowd_score = record.number("crowd_score");
  loaded.noise = Noise::load(record, Covariates(table, nullptr));
  loaded.bend = Additive::load("bend", record, bend_covariates(table, nullptr));
  loaded.distance = RobustDistance::load(record, table.x.cols());
  return loaded;
}

}  // namespace svrtrim
