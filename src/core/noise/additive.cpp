#include "core/noise/additive.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/noise/knots.h"

namespace svrtrim {

Eigen::Array2Xd Additive::at(const Variables& covariates, Index first, Index count) const {
  Eigen::Array2Xd sums = Eigen::Array2d(level.mean, 0).replicate(1, count);
  for (const Term& term : terms) {
    const Variable& covariate = covariates[term.covariate];
    const auto at = [&](Index k) { return Eigen::Array2d(term.mean[k], term.variance[k]); };
    if (covariate.is_factor()) {
      for (Index i = 0; i < count; ++i) sums.col(i) += at(covariate.level(first + i));
    } else if (covariate.values != nullptr) {
      const KnotSearch search(term.knots);
      for (Index i = 0; i < count; ++i) {
        const double value = covariate.values[first + i];
        if (std::isnan(value)) continue;
        const auto [k, share] = search.locate(value);
        sums.col(i) += at(k) + share * (at(k + 1) - at(k));
      }
    }
  }
  return sums;
}

Estimate Additive::at(const Variables& covariates, Index i) const {
  const Eigen::Array2Xd sum = at(covariates, i, 1);
  return {sum(0), sum(1)};
}

// One line for each knot or level: its covariate, knot, mean and variance.
void Additive::save(const std::string& name, Record& record) const {
  Matrix lines(0, 4);
  for (const Term& term : terms) {
    const Index count = term.mean.size();
    lines.conservativeResize(lines.rows() + count, 4);
    lines.bottomRows(count) << Vector::Constant(count, as_real(term.covariate)),
        term.knots.size() > 0 ? term.knots : Vector::Zero(count), term.mean, term.variance;
  }
  record.set(name + "_level", Eigen::Vector2d(level.mean, level.variance));
  record.set(name + "_terms", std::move(lines));
}

Additive Additive::load(const std::string& name, const Record& record,
                        const Variables& covariates) {
  const Vector level = record.vector(name + "_level", 2);
  const Matrix& lines = record.matrix(name + "_terms", Record::kAnySize, 4);
  Additive model{{level[0], level[1]}, {}};
  for (Index first = 0, count = 0; first < lines.rows(); first += count) {
    const double covariate = lines(first, 0);
    if (!(covariate >= 0 && covariate < as_real(length(covariates)))) throw Damaged(name);
    for (count = 1; first + count < lines.rows() && lines(first + count, 0) == covariate;) ++count;
    const auto part = lines.middleRows(first, count);
    model.terms.push_back({static_cast<Index>(covariate), part.col(1), part.col(2), part.col(3)});
    if (count < std::max<Index>(covariates[model.terms.back().covariate].levels, 2)) {
      throw Damaged(name);
    }
  }
  return model;
}

}  // namespace svrtrim
