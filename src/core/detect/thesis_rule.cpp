#include "core/detect/thesis_rule.h"

#include <algorithm>
#include <cmath>

namespace svrtrim {
namespace {

constexpr Index kRun = 1 << 16;

Index run_count(Index rows) { return (rows + kRun - 1) / kRun; }

// With no branch, since about half the rows are support vectors.
double positive_part(double value) { return 0.5 * (value + std::abs(value)); }

// What puts a row's slack on the scale of the others.
double root_precision(const Table& table, Index i) {
  return table.precisions() == nullptr ? 1 : std::sqrt(table.weights[i]);
}

double slack_deviation(const Regression& fit, const Table& table, const Vector& weights,
                       const Runtime& runtime) {
  const double edge = fit.epsilon() - 1e3 * fit.resolution();
  const double inverse_spread = 1 / fit.spread();
  Matrix sums(4, run_count(weights.size()));
  runtime.parallel(sums.cols(), [&](Index run) {
    double mass = 0;
    double squared_mass = 0;
    double sum = 0;
    double squares = 0;
    for (Index i = run * kRun; i < std::min((run + 1) * kRun, weights.size()); ++i) {
      const double size = std::abs(fit.residual(i));
      const int support = static_cast<int>(fit.dual(i) != 0) & static_cast<int>(size >= edge);
      const double root = root_precision(table, i);
      const double weight = root > 0 ? weights[i] / (root * root) * support : 0;
      const double slack = positive_part(size - fit.epsilon()) * root * inverse_spread;
      mass += weight;
      squared_mass += weight * weight;
      sum += weight * slack;
      squares += weight * slack * slack;
    }
    sums.col(run) << mass, squared_mass, sum, squares;
  });
  const Vector total = sums.rowwise().sum();
  const double freedom = total[0] - total[1] / total[0];
  if (!(freedom > 0)) return 0;
  return fit.spread() *
         std::sqrt(positive_part(total[3] - total[2] * total[2] / total[0]) / freedom);
}

}  // namespace

template <typename Residual>
Verdict ThesisRule::score(const Table& table, Residual residual, const Runtime& runtime) const {
  const Index rows = table.rows();
  Verdict verdict(rows);
  const double inset = spec_.by_distance ? 0 : epsilon_;
  runtime.parallel(run_count(rows), [&](Index run) {
    for (Index i = run * kRun; i < std::min((run + 1) * kRun, rows); ++i) {
      const double size = std::abs(residual(i));
      const double score = positive_part(size - inset) * root_precision(table, i) / deviation_;
      verdict.scores[i] = std::copysign(score, residual(i));
      if (score >= spec_.deviations && size > epsilon_ + resolution_) {
        verdict.findings[i] = Finding::kOutlier;
      }
    }
  });
  return verdict;
}

Verdict ThesisRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  epsilon_ = fit_->epsilon();
  resolution_ = fit_->resolution();
  deviation_ = std::max(slack_deviation(*fit_, table, weights, runtime), resolution_);
  // Equal slacks, or slacks that are all rounding error, single out no row.
  if (!(deviation_ > resolution_)) return Verdict(table.rows());
  return score(
      table, [&](Index i) { return fit_->residual(i); }, runtime);
}

Verdict ThesisRule::judge(const Table& table, const MatrixView& fitted,
                          const Runtime& runtime) const {
  return score(
      table, [&](Index i) { return table.y()[i] - fitted(i, 0); }, runtime);
}

Record ThesisRule::save() const {
  const double far = spec_.deviations * deviation_;
  const double residual = spec_.by_distance ? std::max(far, epsilon_) : far + epsilon_;
  Record record;
  record.set("scale", deviation_);
  record.set("epsilon", epsilon_);
  record.set("resolution", resolution_);
  record.set("cutoffs", Eigen::Vector2d(-spec_.deviations, spec_.deviations));
  record.set("residual_cutoffs", Eigen::Vector2d(-residual, residual));
  return record;
}

void ThesisRule::load(const Record& record, const Table& /*table*/) {
  deviation_ = record.number("scale");
  epsilon_ = record.number("epsilon");
  resolution_ = record.number("resolution");
}

}  // namespace svrtrim
