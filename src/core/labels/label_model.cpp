#include "core/labels/label_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr Index kLeastClassSample = 100;
constexpr Index kLeastLandmarks = 400;
constexpr Index kLandmarksPerClass = 40;
constexpr Index kRowsPerTask = 1024;
// Below this share of the labels nearby, a class is as good as absent.
constexpr double kAbsent = 0.15;
// Imaginary new rows with no more flips than were learnt.
constexpr double kUsualRows = 10;
constexpr double kNotChecked = std::numeric_limits<double>::quiet_NaN();

Evidence ridge_evidence(Matrix wide, Matrix narrow) {
  // A ridge score levels off near 0 where the odds keep falling, so that stretch gets its own say.
  Matrix absence = (0.5 * (wide + narrow).array() - kAbsent).min(0);
  return {std::move(wide), std::move(narrow), std::move(absence)};
}

void append(Evidence& evidence, Evidence more) {
  std::move(more.begin(), more.end(), std::back_inserter(evidence));
}

// The weights, lowered where another class scores well above the label, since a few wrong labels
// would widen a class's ellipse over all the others.
Vector trusted_weights(const Matrix& scores, const Labels& labels) {
  return Vector::NullaryExpr(labels.rows(), [&](Index i) {
    const Index own = labels.classes[i];
    const double lead = scores(i, own) - scores(i, best_rival(scores, i, own));
    return labels.weights[i] * (0.001 + 0.999 / (1 + std::exp(-2 - 10 * lead)));
  });
}

// The learnt rates, mixed with as many flips at random as the labels call for.
Matrix adapted_flips(const Matrix& flips, const Matrix& chances, const Labels& labels) {
  const Array usual = Array::NullaryExpr(
      labels.rows(), [&](Index i) { return chances.row(i).dot(flips.col(labels.classes[i])); });
  const double random = 1 / as_real(labels.count);
  // The log posterior of the mixture's share is concave, so bisection finds where it is level.
  double low = 0;
  double high = 1;
  for (int step = 0; step < 40; ++step) {
    const double share = 0.5 * (low + high);
    const double slope = ((random - usual) / (usual + share * (random - usual))).sum();
    (slope > kUsualRows / (1 - share) ? low : high) = share;
  }
  return (1 - low) * flips.array() + low * random;
}

}  // namespace

LabelChecks::LabelChecks(Index rows)
    : p_right(Vector::Constant(rows, kNotChecked)),
      p_wrong(p_right),
      p_label(p_right),
      rival(rows, 0),
      p_rival(p_right),
      misclassified(Flags::Zero(rows)) {}

LabelChecks LabelModel::learn(const Table& table, const Vector& weights, const LabelEffort& effort,
                              const Runtime& runtime) {
  LabelChecks checks(table.rows());
  const Rows order = canonical_order(table, weights);
  const std::vector<Rows> members = rows_by_class(table.response, order);
  set_classes(rows_where(length(members), [&](Index k) { return length(members[k]) > 1; }),
              table.response.levels);
  const Rows rows = known_rows(table, order);
  const ClassSample sample =
      sample_classes(table.response, rows, weights, effort.rows, kLeastClassSample);
  if (length(classes_) > 1) coding_ = Coding(table.variables, sample.rows, runtime);
  if (coding_.cols() == 0) {
    set_classes({}, table.response.levels);
    return checks;
  }
  // Unequal weights are worth fewer rows (Kish), whatever their sum.
  const Vector shares = sample.weights / sample.weights.maxCoeff();
  const Labels labels =
      labels_of(table, sample.rows, (shares * shares.sum() / shares.squaredNorm()).cwiseMax(1e-12));
  const Index landmarks =
      std::min(std::max(kLeastLandmarks, kLandmarksPerClass * labels.count), effort.landmarks);
  const Evidence evidence =
      fit_scores(coding_.points(table.variables, sample.rows), labels, landmarks, runtime);
  flips_ = fit_flips(evidence, evidence[0] + evidence[1], labels, runtime);
  record_checks(table, sample.rows, flips_.chances(evidence), flips_.flips, checks);
  const Rows rest = rows_where(table.rows(), [&](Index i) {
    return weights[i] > 0 && knows(table.response.level(i)) && !checks.checked(i);
  });
  record_checks(table, rest, chances(table, rest, runtime), flips_.flips, checks);
  return checks;
}

LabelChecks LabelModel::check(const Table& table, const Rows& rows, const Runtime& runtime) const {
  LabelChecks checks(table.rows());
  const Rows known = known_rows(table, rows);
  if (known.empty()) return checks;
  const Matrix found = chances(table, known, runtime);
  const Labels labels = labels_of(table, known, Vector::Ones(length(known)));
  record_checks(table, known, found, adapted_flips(flips_.flips, found, labels), checks);
  return checks;
}

void LabelModel::set_classes(Rows classes, Index levels) {
  classes_ = std::move(classes);
  position_.assign(levels, -1);
  for (Index k = 0; k < length(classes_); ++k) position_[classes_[k]] = k;
}

Rows LabelModel::known_rows(const Table& table, const Rows& rows) const {
  Rows known;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(known),
               [&](Index i) { return knows(table.response.level(i)); });
  return known;
}

Labels LabelModel::labels_of(const Table& table, const Rows& rows, Vector weights) const {
  Labels labels{rows, std::move(weights), length(classes_)};
  for (Index& entry : labels.classes) entry = position_[table.response.level(entry)];
  return labels;
}

Evidence LabelModel::fit_scores(const Matrix& points, const Labels& labels, Index landmarks,
                                const Runtime& runtime) {
  Evidence evidence = ridge_evidence(
      wide_.fit(points, labels, wide_gamma(points), landmarks / 2, runtime),
      narrow_.fit(points, labels, narrow_gamma(points, landmarks), landmarks, runtime));
  Labels trusted = labels;
  trusted.weights = trusted_weights(0.5 * (evidence[0] + evidence[1]), labels);
  append(evidence, discriminants_.fit(points, trusted, runtime));
  return evidence;
}

Matrix LabelModel::chances(const Table& table, const Rows& rows, const Runtime& runtime) const {
  Matrix found(length(rows), length(classes_));
  const Runtime inner = runtime.nested();
  runtime.parallel((found.rows() + kRowsPerTask - 1) / kRowsPerTask, [&](Index task) {
    runtime.poll();
    const Index first = task * kRowsPerTask;
    const Index count = std::min(kRowsPerTask, found.rows() - first);
    const Matrix points =
        coding_.points(table.variables, Rows(rows.begin() + first, rows.begin() + first + count));
    Evidence evidence = ridge_evidence(wide_.scores(points, inner), narrow_.scores(points, inner));
    append(evidence, discriminants_.scores(points));
    found.middleRows(first, count) = flips_.chances(evidence);
  });
  return found;
}

void LabelModel::record_checks(const Table& table, const Rows& rows, const Matrix& chances,
                               const Matrix& flips, LabelChecks& checks) const {
  Vector joint(flips.rows());
  for (Index k = 0; k < length(rows); ++k) {
    const Index i = rows[k];
    const Index own = position_[table.response.level(i)];
    joint = chances.row(k).transpose().cwiseProduct(flips.col(own));
    const double total = joint.sum();
    const double right = std::exchange(joint[own], 0);
    Index rival = 0;
    checks.p_rival[i] = joint.maxCoeff(&rival) / total;
    checks.rival[i] = classes_[rival];
    checks.p_right[i] = right / total;
    checks.p_wrong[i] = std::min(joint.sum() / total, 1.0);
    checks.p_label[i] = total;
    checks.misclassified[i] = chances.row(k).maxCoeff() > chances(k, own) || joint.sum() > right;
  }
}

Record LabelModel::save() const {
  Record record;
  record.set("classes", classes_);
  if (!learnt()) return record;
  coding_.save(record);
  wide_.save(record, "wide");
  narrow_.save(record, "narrow");
  discriminants_.save(record);
  flips_.save(record);
  return record;
}

void LabelModel::load(const Record& record, const Table& table) {
  set_classes(record.positions("classes", table.response.levels), table.response.levels);
  if (!learnt()) return;
  const Index count = length(classes_);
  coding_ = Coding(record, table.variables);
  wide_.load(record, "wide", coding_.cols(), count);
  narrow_.load(record, "narrow", coding_.cols(), count);
  discriminants_.load(record, coding_.cols(), count);
  flips_.load(record, 3 + discriminants_.kinds(), count);
}

Rows wrong_labels(const LabelChecks& checks, const Rows& candidates, double level) {
  Rows doubted;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(doubted),
               [&](Index i) { return checks.p_right[i] < 0.5; });
  const Vector right = pick(checks.p_right, doubted);
  const Rows order = ascending_order(right);
  Rows flagged;
  Index count = 0;
  double expected = 0;
  for (Index k = 0; k < length(order); ++k) {
    flagged.push_back(doubted[order[k]]);
    expected += right[order[k]];
    // Rows that are alike go or stay together.
    const bool tied = k + 1 < length(order) && right[order[k + 1]] <= (1 + 1e-9) * right[order[k]];
    if (!tied && expected <= level * as_real(k + 1)) count = k + 1;
  }
  flagged.resize(count);
  return flagged;
}

}  // namespace svrtrim
