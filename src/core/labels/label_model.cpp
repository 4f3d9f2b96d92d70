#include "core/labels/label_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/row_order.h"
#include "core/labels/flip_priors.h"

namespace svrtrim {
namespace {

using namespace flip_priors;

constexpr Index kLeastClassSample = 100;
constexpr Index kLeastLandmarks = 400;
constexpr Index kLandmarksPerClass = 40;
constexpr Index kRowsPerTask = 1024;
// Below this share of the labels nearby, a class is as good as absent.
constexpr double kAbsent = 0.15;
constexpr double kNotChecked = std::numeric_limits<double>::quiet_NaN();

std::string model_name(Index position) { return "model" + std::to_string(position + 1); }

constexpr Index kRidgeKinds = 3;

Evidence ridge_evidence(Matrix wide, Matrix narrow) {
  // A ridge score levels off near 0 where the odds keep falling, so that stretch gets its own
  // weight.
  Matrix absence = (0.5 * (wide + narrow).array() - kAbsent).min(0);
  return {std::move(wide), std::move(narrow), std::move(absence)};
}

void append(Evidence& evidence, Evidence more) {
  std::move(more.begin(), more.end(), std::back_inserter(evidence));
}

// The weights, lowered where another class scores well above the label, since a few wrong labels
// would widen a class's ellipse over all the others.
// A class that would lose much of its weight is merely hard to score, and gets it back.
Vector trusted_weights(const Matrix& scores, const Labels& labels) {
  const Array trust = Array::NullaryExpr(labels.rows(), [&](Index i) {
    const Index own = labels.classes[i];
    const double lead = scores(i, own) - scores(i, best_rival(scores, i, own));
    return 1 / (1 + std::exp((kHalfTrustLead - lead) / kTrustWidth));
  });
  Labels trusted = labels;
  trusted.weights.array() *= trust;
  const Array lost = 1 - trusted.totals().array() / labels.totals().array();
  const Vector least = (kNextToNone + 2 * lost.max(0).cube()).min(1);
  return labels.weights.array() * (trust + (1 - trust) * pick(least, labels.classes).array());
}

// The learnt rates, mixed with as many flips at random as the labels call for.
Matrix adapted_flips(const Matrix& flips, const Matrix& chances, const Labels& labels) {
  const Array usual = Array::NullaryExpr(
      labels.rows(), [&](Index i) { return chances.row(i).dot(flips.col(labels.classes[i])); });
  const double random = 1 / as_real(labels.count);
  // The log posterior of the mixture's share is concave, so bisection finds where it is level.
  double low = 0;
  double high = 1;
  while (high - low > 1e-12) {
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
  const Rows order = canonical_order(table, weights, runtime);
  const std::vector<Rows> members = rows_by_class(table.response, order);
  set_classes(rows_where(length(members), [&](Index k) { return length(members[k]) > 1; }),
              table.response.levels);
  runtime.poll();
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
  FlipData data =
      fit_scores(coding_.points(table.variables, sample.rows), labels, landmarks, runtime);
  const Index muted = effort.local || discriminants_.kinds() == 0 ? 0 : kRidgeKinds;
  for (Index k = 0; k < muted; ++k) data.evidence[k].setZero();
  models_ = fit_flips(data, runtime);
  for (FlipModel& model : models_) model.blend.head(muted).setZero();
  std::vector<Matrix> held_out;
  for (const FlipModel& model : models_)
    held_out.push_back(model.chances(model.blended(data.evidence)));
  record_checks(table, sample.rows, held_out, models_, checks, runtime);
  const Rows rest = rows_where(table.rows(), [&](Index i) {
    return weights[i] > 0 && knows(table.response.level(i)) && !checks.checked(i);
  });
  record_checks(table, rest, chances(table, rest, runtime), models_, checks, runtime);
  return checks;
}

LabelChecks LabelModel::check(const Table& table, const Rows& rows, const Runtime& runtime) const {
  LabelChecks checks(table.rows());
  const Rows known = known_rows(table, rows);
  if (known.empty()) return checks;
  const std::vector<Matrix> found = chances(table, known, runtime);
  const Labels labels = labels_of(table, known, Vector::Ones(length(known)));
  std::vector<FlipModel> models = models_;
  for (Index m = 0; m < length(models); ++m)
    models[m].flips = adapted_flips(models[m].flips, found[m], labels);
  record_checks(table, known, found, models, checks, runtime);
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

FlipData LabelModel::fit_scores(const Matrix& points, Labels labels, Index landmarks,
                                const Runtime& runtime) {
  Evidence evidence = ridge_evidence(
      wide_.fit(points, labels, wide_gamma(points), landmarks / 2, runtime),
      narrow_.fit(points, labels, narrow_gamma(points, landmarks), landmarks, runtime));
  Matrix rough_scores = 0.5 * (evidence[0] + evidence[1]);
  Labels trusted = labels;
  trusted.weights = trusted_weights(rough_scores, labels);
  append(evidence, discriminants_.fit(points, trusted, runtime));
  // A variable with few values has gaps by nature, which say nothing about the classes.
  const Vector blur = coding_.coarse_columns(points).cast<double>();
  return {centred(std::move(evidence)), std::move(labels), std::move(rough_scores),
          DiscriminantScores::linear_overlap(points, blur, trusted, runtime)};
}

std::vector<Matrix> LabelModel::chances(const Table& table, const Rows& rows,
                                        const Runtime& runtime) const {
  std::vector<Matrix> found(models_.size(), Matrix(length(rows), length(classes_)));
  const Runtime inner = runtime.nested();
  runtime.parallel((length(rows) + kRowsPerTask - 1) / kRowsPerTask, [&](Index task) {
    runtime.poll();
    const Index first = task * kRowsPerTask;
    const Index count = std::min(kRowsPerTask, length(rows) - first);
    const Matrix points =
        coding_.points(table.variables, Rows(rows.begin() + first, rows.begin() + first + count));
    Evidence evidence = ridge_evidence(wide_.scores(points, inner), narrow_.scores(points, inner));
    append(evidence, discriminants_.scores(points));
    evidence = centred(std::move(evidence));
    for (Index m = 0; m < length(models_); ++m) {
      found[m].middleRows(first, count) = models_[m].chances(models_[m].blended(evidence));
    }
  });
  return found;
}

void LabelModel::record_checks(const Table& table, const Rows& rows,
                               const std::vector<Matrix>& chances,
                               const std::vector<FlipModel>& models, LabelChecks& checks,
                               const Runtime& runtime) const {
  // Each true class's chance before the label is seen, with it, and after.
  Vector before(length(classes_));
  Vector joint(before.size());
  Vector after(before.size());
  for (Index k = 0; k < length(rows); ++k) {
    if (k % kRowsPerTask == 0) runtime.poll();
    const Index i = rows[k];
    const Index own = position_[table.response.level(i)];
    before.setZero();
    after.setZero();
    checks.p_label[i] = 0;
    for (Index m = 0; m < length(models); ++m) {
      joint = chances[m].row(k).transpose().cwiseProduct(models[m].flips.col(own));
      const auto natural = chances[m].row(k).transpose().cwiseProduct(
          models[m].natural.col(own).cwiseMin(models[m].flips.col(own)));
      joint -= natural;
      joint[own] += natural.sum();
      before += models[m].share * chances[m].row(k).transpose();
      after += models[m].share / joint.sum() * joint;
      checks.p_label[i] += models[m].share * joint.sum();
    }
    checks.p_right[i] = std::exchange(after[own], 0);
    checks.p_wrong[i] = std::min(after.sum(), 1.0);
    Index rival = 0;
    checks.p_rival[i] = after.maxCoeff(&rival);
    checks.rival[i] = classes_[rival];
    checks.misclassified[i] = before.maxCoeff() > before[own] || checks.p_right[i] < 0.5;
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
  Matrix flips = Matrix::Zero(length(classes_), length(classes_));
  for (Index m = 0; m < length(models_); ++m) {
    models_[m].save(record, model_name(m));
    flips += models_[m].share * (models_[m].flips - models_[m].natural);
    flips.diagonal() += models_[m].share * models_[m].natural.rowwise().sum();
  }
  record.set("flips", flips);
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
  do {
    const std::string name = model_name(length(models_));
    models_.emplace_back().load(record, name, kRidgeKinds + discriminants_.kinds(), count);
  } while (record.has(model_name(length(models_)) + "_share"));
}

Rows wrong_labels(const LabelChecks& checks, const Rows& candidates, double level) {
  Rows likelier_wrong;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(likelier_wrong),
               [&](Index i) { return checks.p_right[i] < 0.5; });
  const Vector right = pick(checks.p_right, likelier_wrong);
  const Rows order = ascending_order(right);
  Rows flagged;
  Index count = 0;
  double expected = 0;
  for (Index k = 0; k < length(order); ++k) {
    flagged.push_back(likelier_wrong[order[k]]);
    expected += right[order[k]];
    // Rows that are alike go or stay together.
    const bool tied = k + 1 < length(order) && right[order[k + 1]] <= (1 + 1e-9) * right[order[k]];
    if (!tied && expected <= level * as_real(k + 1)) count = k + 1;
  }
  flagged.resize(count);
  return flagged;
}

}  // namespace svrtrim
