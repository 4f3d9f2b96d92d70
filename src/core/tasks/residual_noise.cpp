#include "core/tasks/residual_noise.h"

#include <algorithm>
#include <cmath>

#include "core/data/blocks.h"
#include "core/data/quantiles.h"
#include "core/noise/noise_fit.h"

namespace svrtrim {

Record residual_noise(const Table& table, const VectorView& fitted, const VectorView& residuals,
                      const Vector& weights, double resolution, const Runtime& runtime) {
  const Rows rows = canonical_sample(table, weights, kLearningRows);
  if (rows.empty()) throw std::invalid_argument("No row has a weight.");
  const TableCopy sample(table, rows);
  const ResponseScale response(sample.y(), Vector::Ones(sample.rows()), true, runtime);
  const Array standard = pick(residuals, rows) / response.spread;
  Noise recording;
  recording.rounding = std::max(response.rounding(), resolution / response.spread);
  const ColumnProfile profile =
      ColumnProfile::of(response.standardise(sample.y()), response.rounding());
  const Array sizes = standard.abs();
  const Vector misfits = pick(sizes, positive_rows(sizes - recording.rounding));
  if (misfits.size() > 0) recording.step = profile.step;
  // The rows on an atom are part of this noise, and may all fit exactly. The others then set its
  // least scale.
  if (profile.atoms.size() > 0) {
    recording.least_scale =
        quantile(misfits, 0.5) * std::sqrt(as_real(misfits.size()) / as_real(sizes.size()));
  }
  const Noise noise =
      learn_noise(sample, response.standardise(pick(fitted, rows)), standard, recording);
  Record record;
  noise.save(record);
  record.set("response", Eigen::Vector2d(response.centre, response.spread));
  record.set("scale",
             response.spread * std::max(std::exp(noise.log_spread.level.mean), noise.least_scale));
  return record;
}

Vector noise_scales(const Record& record, const Table& table, const VectorView& fitted,
                    const Runtime& runtime) {
  const Vector response = record.vector("response", 2);
  const Vector standard = (fitted.array() - response[0]) / response[1];
  const Covariates covariates(table, standard.data());
  const Noise noise = Noise::load(record, covariates);
  Vector scales = long_vector(table.rows());
  in_blocks(table.rows(), runtime, [&](Index first, Index count) {
    const Array logs = noise.log_scales(covariates, first, count).row(0);
    scales.segment(first, logs.size()) = response[1] * noise.variances(logs).sqrt();
  });
  return scales;
}

}  // namespace svrtrim
