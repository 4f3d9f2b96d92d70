// Fits the mixed model of subjects.h.
#include <Eigen/Cholesky>
#include <algorithm>
#include <tuple>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/learn/sequence_priors.h"
#include "core/learn/subjects.h"

namespace svrtrim {
namespace {

constexpr Index kMeanRows = 10000;
constexpr Index kVarianceRows = 2000;
// For learning, a long course is cut into pieces.
constexpr Index kPieceRows = 24;
// In usual deviations from the median.
constexpr double kWild = 20;

Matrix inverse_of(const Matrix& values) {
  return values.llt().solve(Matrix::Identity(values.rows(), values.rows()));
}

// Alternates between setting visits aside and fitting the others.
class MixedFit {
 public:
  MixedFit(SubjectModel start, const Sequence& visits, const std::vector<Rows>& pieces)
      : model(std::move(start)), visits_(visits), pieces_(pieces), kept_(pieces) {
    Rows rows;
    for (const Rows& piece : pieces) rows.insert(rows.end(), piece.begin(), piece.end());
    const Array values = pick(visits.y, rows).unaryExpr(model.g);
    model.centre = quantile(values, 0.5);
    const Vector sizes = (values - model.centre).abs();
    const double usual = quantile(pick(sizes, positive_rows(sizes)), 0.75);
    model.spread = usual > 0 ? usual : 1;
    model.v = Vector::Constant(SubjectModel::kTerms, 0.02);
    model.v[0] = 0.5;
    // A wild value would bend the first curve so far that no visit fitted it.
    for (Rows& piece : kept_) {
      const auto wild = [&](Index i) { return std::abs(model.standardise(visits.y[i])) > kWild; };
      piece.erase(std::remove_if(piece.begin(), piece.end(), wild), piece.end());
    }
    fit_mean();
  }

  void improve(int passes, const Runtime& runtime) {
    for (int pass = 0; pass < passes; ++pass) {
      runtime.poll();
      set_aside();
      fit_mean();
      fit_variances();
    }
  }

  // The working likelihood of each visit given the others, in the units of y.
  double likelihood() const {
    const auto [rows, errors, sds] = held_out();
    const Array slopes =
        pick(visits_.y, rows).unaryExpr([&](double y) { return model.g.slope(y); });
    const Array units = slopes / (model.spread * sds);
    return working_likelihood(errors / sds, model.step * units) + units.log().mean();
  }

  SubjectModel model;

 private:
  std::tuple<Rows, Array, Array> held_out() const {
    Rows rows;
    Array errors(visits_.size());
    Array variances(visits_.size());
    for (const Rows& piece : pieces_) {
      if (length(rows) > kVarianceRows) break;
      const Course course = model.course(visits_, piece, Array::Constant(length(piece), scale_));
      errors.segment(length(rows), length(piece)) = course.errors;
      variances.segment(length(rows), length(piece)) = course.variances;
      rows.insert(rows.end(), piece.begin(), piece.end());
    }
    return {rows, errors.head(length(rows)), variances.head(length(rows)).sqrt()};
  }

  void set_aside() {
    const auto [rows, errors, sds] = held_out();
    // An upper quantile, so that a noisy part of the course is not trimmed away.
    scale_ = std::max(quantile((errors / sds).abs(), 0.8) / 1.28, 1e-3);
    for (Index k = 0; k < length(pieces_); ++k) {
      const Rows& piece = pieces_[k];
      const Rows aside = model.course(visits_, piece, Array::Constant(length(piece), scale_)).aside;
      kept_[k] = piece;
      for (const Index j : aside)
        kept_[k].erase(std::find(kept_[k].begin(), kept_[k].end(), piece[j]));
    }
  }

  void fit_mean() {
    const Index cols = model.curve.cols();
    // Each coefficient has a vague normal prior, and a group's own curve a narrower one.
    Matrix products = Matrix::Identity(cols, cols);
    products.diagonal().head(model.curve.splines() + visits_.x.cols()).setConstant(1e-3);
    Vector sums = Vector::Zero(cols);
    for (const Rows& rows : kept_) {
      if (rows.empty()) continue;
      const Matrix design = model.curve.design(visits_, rows);
      const Matrix weighted = model.covariance(model.covariance_terms(visits_, rows), visits_, rows)
                                  .llt()
                                  .solve(design);
      products.noalias() += weighted.transpose() * design;
      sums += weighted.transpose() * model.standardised(visits_, rows);
    }
    products.diagonal() *= 1 + 1e-10;
    model.b_variance = inverse_of(products);
    model.b = model.b_variance * sums;
  }

  // Each subject is multivariate t, so that an erratic one has a bounded say.
  void fit_variances() {
    constexpr double kDf = sequence_prior::kSpreadVisits;
    std::vector<std::tuple<const Rows*, Matrix, Vector>> sample;
    Index count = 0;
    for (const Rows& rows : kept_) {
      if (rows.empty() || count > kVarianceRows) continue;
      count += length(rows);
      sample.emplace_back(
          &rows, model.covariance_terms(visits_, rows),
          model.standardised(visits_, rows) - model.curve.design(visits_, rows) * model.b);
    }
    for (int step = 0; step < 10; ++step) {
      Vector seen = Vector::Constant(SubjectModel::kTerms, 1e-300);
      Vector expected = seen;
      for (const auto& [rows, terms, residuals] : sample) {
        const Matrix precision = inverse_of(model.covariance(terms, visits_, *rows));
        const Vector scores = precision * residuals;
        const Matrix squares = scores * scores.transpose();
        const double weight = (kDf + as_real(length(*rows))) / (kDf + scores.dot(residuals));
        seen +=
            weight * terms.transpose() * Eigen::Map<const Vector>(squares.data(), squares.size());
        expected +=
            terms.transpose() * Eigen::Map<const Vector>(precision.data(), precision.size());
      }
      const Array ratios = (seen.array() / expected.array()).max(1e-2).min(1e2);
      model.v = (model.v.array() * ratios.pow(0.9)).max(1e-16);
    }
    scale_ = 1;
  }

  const Sequence& visits_;
  const std::vector<Rows>& pieces_;
  std::vector<Rows> kept_;
  double scale_ = 1;
};

}  // namespace

SubjectModel SubjectModel::learn(const Sequence& visits, const std::vector<Rows>& subjects,
                                 double step, const Runtime& runtime) {
  std::vector<Rows> pieces;
  Rows rows;
  for (const Index k : shuffled(length(subjects), 2)) {
    const Rows& own = subjects[k];
    if (length(rows) > kMeanRows) break;
    const Index parts = (length(own) + kPieceRows - 1) / kPieceRows;
    for (Index part = 0; part < parts; ++part) {
      pieces.emplace_back(own.begin() + part * length(own) / parts,
                          own.begin() + (part + 1) * length(own) / parts);
    }
    rows.insert(rows.end(), own.begin(), own.end());
  }
  SubjectModel start;
  start.step = step;
  start.curve = PopulationCurve::of(visits.select(rows));
  // A wild predictor would decide its own slope, and so hide.
  for (Rows& piece : pieces) {
    const auto wild = [&](Index i) {
      const Array x = (visits.x.row(i).transpose() - start.curve.centres).array().abs();
      return (x > kWild * start.curve.spreads.array()).any();
    };
    if (!std::all_of(piece.begin(), piece.end(), wild)) {
      piece.erase(std::remove_if(piece.begin(), piece.end(), wild), piece.end());
    }
  }
  std::vector<MixedFit> fits;
  std::vector<double> likelihoods;
  for (const Stabiliser& g : Stabiliser::candidates(pick(visits.y, rows), step)) {
    start.g = g;
    fits.emplace_back(start, visits, pieces).improve(2, runtime);
    likelihoods.push_back(fits.back().likelihood());
  }
  MixedFit& best =
      fits[std::max_element(likelihoods.begin(), likelihoods.end()) - likelihoods.begin()];
  best.improve(2, runtime);
  return best.model;
}

}  // namespace svrtrim
