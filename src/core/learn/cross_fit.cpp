#include "core/learn/cross_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/data/scaling.h"
#include "core/linear/sparse_passes.h"
#include "core/priors.h"

namespace svrtrim {
namespace {

// All folds are fitted in the same passes, and a column's eight numbers fill one cache line.
constexpr int kFolds = 8;
constexpr int kMostRidges = 14;
constexpr double kRidgeStep = 4;
// A fit that is cut short predicts less well, but no less honestly.
constexpr int kMostProducts = 25;
constexpr double kResidualShare = 1e-3;
constexpr int kPolishingRounds = 2;
// Beyond this a row's weight falls with the cube of its residual.
constexpr double kFullSay = prior::kAgreement;

using ByFold = Lanes<kFolds>;
using EachFold = Lane<kFolds>;

EachFold dot(const SparseRow& row, const ByFold& slopes) {
  EachFold sum = EachFold::Zero();
  row.for_each([&](Index j, double value) { sum += value * slopes.col(j); });
  return sum;
}

EachFold ratio(const EachFold& a, const EachFold& b) { return (b > 0).select(a / b, 0.0); }

// The ridge regressions without each fold, by conjugate gradients. Slopes are in the columns'
// units.
class FoldFits {
 public:
  FoldFits(const SparseRows& x, const Vector& factors, const std::vector<std::uint8_t>& fold_of,
           const VectorView& y, const Runtime& runtime)
      : slopes(ByFold::Zero(kFolds, x.cols())),
        pass_(x, runtime),
        priors_(factors.array().square().transpose()),
        fold_of_(fold_of),
        y_(y) {}

  void set_weights(Vector weights) {
    weights_ = std::move(weights);
    mass_.setZero();
    EachFold total = EachFold::Zero();
    for (Index i = 0; i < y_.size(); ++i) {
      mass_ += say(i);
      total += say(i) * y_[i];
    }
    level = ratio(total, mass_);
    // A row adds to its own fold's sums, and each fit then takes the sums of the other folds.
    const auto outside = [&](auto term) {
      const auto own =
          pass_.sum<ByFold>(kFolds, slopes.cols(), [&](Index i, const SparseRow& row, ByFold& sum) {
            row.for_each([&](Index j, double x) { sum(fold_of_[i], j) += weights_[i] * term(x); });
          });
      return ByFold((-own).rowwise() + own.colwise().sum());
    };
    means_ = outside([](double x) { return x; }).colwise() * ratio(EachFold::Ones(), mass_);
    squares_ = (outside([](double x) { return x * x; }) - means_.square().colwise() * mass_).max(0);
    if (!squares_.allFinite()) throw Overflow();
  }

  // The mean of the nonzero eigenvalues of the standardised sums of products.
  double typical_ridge(Index rows) const {
    const Index rank = std::min(rows, (priors_ > 0).count());
    return (squares_.rowwise() * priors_).sum() / kFolds / as_real(std::max<Index>(rank, 1));
  }

  // One over the diagonal of each fit's equations.
  ByFold variances(double ridge) const {
    return ((squares_.rowwise() * priors_) + ridge).inverse().rowwise() * priors_;
  }

  void solve(double ridge) {
    const ByFold scales = variances(ridge);
    const Lanes<1> penalty = (priors_ > 0).select(ridge / priors_, 0.0);
    ByFold residual = -products(slopes, 1) - slopes.rowwise() * penalty;
    ByFold search = residual * scales;
    EachFold size = (residual * search).rowwise().sum();
    const double enough = kResidualShare * size.sum();
    for (int step = 0; step < kMostProducts && size.sum() > enough; ++step) {
      const ByFold product = products(search, 0) + search.rowwise() * penalty;
      const EachFold length = ratio(size, (search * product).rowwise().sum());
      slopes += search.colwise() * length;
      residual -= product.colwise() * length;
      const EachFold before = std::exchange(size, (residual.square() * scales).rowwise().sum());
      search = residual * scales + search.colwise() * ratio(size, before);
    }
  }

  EachFold offsets(const ByFold& v) const { return -(means_ * v).rowwise().sum(); }

  RidgePrediction held_out(double ridge) const {
    const ByFold scales = variances(ridge);
    const EachFold offset = offsets(slopes);
    RidgePrediction found{long_vector(y_.size()), long_vector(y_.size())};
    pass_.for_each([&](Index i, const SparseRow& row) {
      const Index fold = fold_of_[i];
      double value = offset[fold];
      double leverage = 0;
      row.for_each([&](Index j, double x) {
        value += x * slopes(fold, j);
        leverage += x * x * scales(fold, j);
      });
      found.values[i] = value;
      found.leverages[i] = leverage;
    });
    return found;
  }

  ByFold slopes;
  EachFold level;  // The mean response.

 private:
  EachFold say(Index i) const {
    EachFold weights = EachFold::Constant(weights_[i]);
    weights[fold_of_[i]] = 0;
    return weights;
  }

  // X'W(X v - response * y), with X and y centred. The centred term sums to zero over the rows, so
  // X' needs no centring.
  ByFold products(const ByFold& v, double response) const {
    const EachFold offset = offsets(v) + response * level;
    return pass_.sum<ByFold>(kFolds, v.cols(), [&](Index i, const SparseRow& row, ByFold& sum) {
      if (weights_[i] == 0) return;
      const EachFold pull = say(i) * (dot(row, v) + offset - response * y_[i]);
      row.for_each([&](Index j, double x) { sum.col(j) += x * pull; });
    });
  }

  SparsePass pass_;
  Lanes<1> priors_;
  const std::vector<std::uint8_t>& fold_of_;
  const VectorView& y_;
  Vector weights_;
  EachFold mass_;
  ByFold means_;
  ByFold squares_;
};

// The root mean square of the smallest nine tenths, as a standard deviation of normal noise. If
// those are all zero, the others count.
double trimmed_scale(const Array& sizes) {
  const double edge = quantile(sizes, 0.9);
  if (!(edge > 0)) return sizes.mean();
  // A crowd of errors may reach below that edge, but not below the median.
  const double middle = quantile(sizes, 0.5);
  const Vector capped = sizes.min(middle > 0 ? std::min(edge, 4 * middle) : edge);
  return capped.hypotNorm() / std::sqrt(0.83 * as_real(sizes.size()));
}

SparseRows centred_rows(const Columns& x, const Vector& centre, const Runtime& runtime) {
  const double cells = as_real(x.rows) * as_real(x.cols());
  runtime.require_memory(12 * cells);
  if (cells > std::numeric_limits<int>::max()) throw std::bad_alloc();
  SparseRows rows(x.rows, x.cols());
  rows.reserve(x.rows * x.cols());
  for (Index i = 0; i < x.rows; ++i) {
    runtime.poll();
    rows.startVec(i);
    for (Index j = 0; j < x.cols(); ++j) rows.insertBack(i, j) = x.data[j][i] - centre[j];
  }
  rows.finalize();
  return rows;
}

// One over the root mean square of a column's values that are not zero. Its standard deviation
// would make a column's effect seem the larger, the rarer it is.
Vector sparse_factors(const SparseColumns& x, const Vector& present, const Runtime& runtime) {
  const double rows = present.sum();
  return Vector::NullaryExpr(x.cols(), [&](Index j) {
    runtime.poll();
    const auto values = x.values(j);
    const Vector used = Vector::NullaryExpr(
        values.size(), [&](Index e) { return values[e] * present[x.positions(j)[e]]; });
    const Index count = (used.array() != 0).count();
    if (count == 0) return 0.0;
    // Zeros are nothing special in a column that has few of them.
    const bool full = as_real(count) > 0.5 * rows;
    const double mean = full ? used.sum() / rows : 0;
    const double squares = (used.array() != 0).select(used.array() - mean, 0).square().sum() +
                           (rows - as_real(count)) * mean * mean;
    return squares > 1e-20 * used.squaredNorm() ? std::sqrt(as_real(count) / squares) : 0;
  });
}

}  // namespace

CrossFit::CrossFit(const Columns& x, const Rows& order, const Runtime& runtime)
    : runtime_(runtime), order_(order), rows_(&own_), fold_of_(x.rows, 0) {
  runtime.require_memory(8.0 * kFolds * 14 * as_real(x.cols()) +
                         (x.sparse ? x.sparse->bytes() : 0));
  Vector present = Vector::Zero(x.rows);
  // Each run of rows along the order, and so of responses, is shared among all the folds.
  for (Index k = 0; k < length(order); ++k) {
    present[order[k]] = 1;
    fold_of_[order[k]] = static_cast<std::uint8_t>((k + hash(k / kFolds, 9)) % kFolds);
  }
  if (x.sparse) {
    centre_.setZero(x.cols());
    factors_ = sparse_factors(*x.sparse, present, runtime);
    rows_ = &x.sparse->by_row(runtime);
    return;
  }
  const Scaling scaling = robust_scaling(x, present, runtime);
  centre_ = scaling.centre;
  factors_ = scaling.factors();
  own_ = centred_rows(x, centre_, runtime);
}

CrossFit::Result CrossFit::fit(const VectorView& y, const Vector& weights, bool robust) const {
  FoldFits fits(*rows_, factors_, fold_of_, y, runtime_);
  const Array roots = pick(weights, order_).cwiseSqrt();
  // Sets the weights for the next fit, and returns the size of the residuals.
  const auto weigh = [&](const auto& residual) {
    const Array sizes = roots * Array::NullaryExpr(roots.size(), [&](Index k) {
                                  return residual(order_[k]);
                                }).abs();
    if (!robust) return sizes.matrix().norm();
    const double scale = trimmed_scale(sizes);
    Vector says = Vector::Zero(y.size());
    for (Index k = 0; k < sizes.size(); ++k) {
      const double share = sizes[k] > kFullSay * scale ? kFullSay * scale / sizes[k] : 1;
      says[order_[k]] = weights[order_[k]] * share * share * share;
    }
    fits.set_weights(std::move(says));
    return scale;
  };
  if (!robust) fits.set_weights(weights);
  const double median = quantile(pick(y, order_), 0.5);
  weigh([&](Index i) { return y[i] - median; });

  Result result;
  const auto refit = [&](double ridge) {
    fits.solve(ridge);
    Result found{{centre_, fits.slopes.colwise().mean(),
                  fits.variances(ridge).colwise().mean().sqrt(), fits.offsets(fits.slopes).mean()},
                 fits.held_out(ridge)};
    if (!found.held_out.values.allFinite()) throw Overflow();
    const EachFold level = fits.level;
    const double size =
        weigh([&](Index i) { return y[i] - level[fold_of_[i]] - found.held_out.values[i]; });
    return std::pair(std::move(found), size);
  };
  double ridge = 10 * fits.typical_ridge(length(order_)) + 1e-100;
  double best_ridge = ridge;
  double least = kInfinity;
  for (int step = 0, misses = 0; step < kMostRidges && misses < 2; ++step, ridge /= kRidgeStep) {
    auto [found, size] = refit(ridge);
    misses = size < 0.99 * least ? 0 : misses + 1;
    if (!(size < least) && step > 0) continue;
    least = size;
    best_ridge = ridge;
    result = std::move(found);
  }
  for (int round = 0; robust && round < kPolishingRounds; ++round) result = refit(best_ridge).first;
  return result;
}

RidgePrediction RidgeModel::forecast(const Columns& x, const Runtime& runtime) const {
  RidgePrediction found{Vector::Constant(x.rows, offset), Vector::Zero(x.rows)};
  Vector column(x.sparse ? 0 : x.rows);
  double value_at_zero = 0;
  double leverage_at_zero = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    runtime.poll();
    if (!x.sparse) {
      column = x.col(j).array() - centre[j];
      found.values += slopes[j] * column;
      found.leverages += (errors[j] * column).cwiseAbs2();
      continue;
    }
    const auto leverage = [&](double value) {
      return std::pow(errors[j] * (value - centre[j]), 2);
    };
    value_at_zero -= slopes[j] * centre[j];
    leverage_at_zero += leverage(0);
    x.sparse->add_column(j, slopes[j], found.values);
    const auto values = x.sparse->values(j);
    for (Index e = 0; e < values.size(); ++e) {
      found.leverages[x.sparse->positions(j)[e]] += leverage(values[e]) - leverage(0);
    }
  }
  found.values.array() += value_at_zero;
  found.leverages = (found.leverages.array() + leverage_at_zero).max(0);
  if (!found.values.allFinite()) throw Overflow();
  return found;
}

void RidgeModel::save(Record& record, const std::string& name) const {
  record.set(name + "_centre", centre);
  record.set(name + "_slopes", slopes);
  record.set(name + "_errors", errors);
  record.set(name + "_offset", offset);
}

RidgeModel RidgeModel::load(const Record& record, const std::string& name, Index cols) {
  return {record.vector(name + "_centre", cols), record.vector(name + "_slopes", cols),
          record.vector(name + "_errors", cols), record.number(name + "_offset")};
}

}  // namespace svrtrim
