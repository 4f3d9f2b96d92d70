#include "core/detect/subject_detector.h"

#include <algorithm>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/learn/sequence_priors.h"
#include "core/noise/noise_fit.h"

namespace svrtrim {
namespace {

constexpr Index kNoiseRows = 5000;
constexpr Index kSubjectsPerTask = 256;

// Each subject's rows with a value. A long course is cut up, since its cost grows as the cube.
std::vector<Rows> courses_of(const Sequence& visits, const Array& y) {
  std::vector<Rows> courses;
  for (Rows& rows : visits.by_subject()) {
    rows.erase(std::remove_if(rows.begin(), rows.end(), [&](Index i) { return std::isnan(y[i]); }),
               rows.end());
    const Index parts =
        (length(rows) + sequence_prior::kSeriesRows - 1) / sequence_prior::kSeriesRows;
    for (Index part = 0; part < parts; ++part) {
      courses.emplace_back(rows.begin() + part * length(rows) / parts,
                           rows.begin() + (part + 1) * length(rows) / parts);
    }
  }
  return courses;
}

// Each visit's `own`. Errors count as no more than three of the subject's usual deviations.
Array own_scales(const Array& z) {
  constexpr double kPrior = sequence_prior::kSpreadVisits;
  const double usual = z.size() > 2 ? std::max(median_scale(z), 1.0) : 1;
  const Array squares = z.square().min(9 * usual * usual);
  return ((kPrior + squares.sum() - squares) / (kPrior + as_real(z.size() - 1)))
      .sqrt()
      .max(sequence_prior::kLeastOwnSpread);
}

// Without times the rows have no runs, and only codes are sought.
Array screened(const Recording& recording, const Sequence& visits, bool ordered, double level,
               SequenceVerdict& verdict) {
  return recording.screen(visits, ordered ? level / as_real(visits.size()) : 0, verdict);
}

}  // namespace

// NaN in the rows that were screened out.
struct SubjectDetector::Scores {
  Array errors;
  Array sds;
  Array spreads;  // The noise model's.
  Array doubts;   // The variances of their logs.
  Array own;
  Array levels;  // The held-out means.
  Rows rivals;

  Array z() const { return errors / (sds * spreads * own); }
};

// `last` gives the spreads by which visits are set aside.
SubjectDetector::Scores SubjectDetector::score(const Sequence& visits,
                                               const std::vector<Rows>& subjects,
                                               const Scores* last, const Runtime& runtime) const {
  const SubjectModel& model = model_.value();
  const Array absent = Array::Constant(visits.size(), kAbsent);
  Scores scores{absent, absent, absent, absent, absent, absent, Rows(visits.size(), -1)};
  runtime.parallel(length(subjects) / kSubjectsPerTask + 1, [&](Index task) {
    runtime.poll();
    const Index end = std::min((task + 1) * kSubjectsPerTask, length(subjects));
    for (Index k = task * kSubjectsPerTask; k < end; ++k) {
      const Rows& rows = subjects[k];
      const Index count = length(rows);
      const Course course = model.course(
          visits, rows, last != nullptr ? Array(pick(last->spreads, rows)) : Array::Ones(count));
      const Array values =
          pick(visits.y, rows).unaryExpr([&](double y) { return model.standardise(y); });
      const ScoreTable table(values - course.errors, pick(visits.time, rows));
      const Covariates covariates(table, table.fitted.data());
      Array z = course.errors / course.variances.sqrt();
      for (Index j = 0; j < count; ++j) {
        const Index i = rows[j];
        const Estimate log_spread = noise_ ? noise_->log_scale(covariates, j) : Estimate();
        scores.errors[i] = course.errors[j];
        scores.sds[i] = std::sqrt(course.variances[j]);
        scores.levels[i] = table.fitted[j];
        scores.spreads[i] = noise_ ? std::sqrt(noise_->variance({0, 0, log_spread})) : 1;
        scores.doubts[i] = log_spread.variance;
        z[j] /= scores.spreads[i];
      }
      const Array own = own_scales(z);
      for (Index j = 0; j < count; ++j) scores.own[rows[j]] = own[j];
      for (Index m = 0; m < length(course.aside); ++m) {
        if (course.rivals[m] >= 0) scores.rivals[rows[course.aside[m]]] = rows[course.rivals[m]];
      }
    }
  });
  return scores;
}

SequenceVerdict SubjectDetector::learn(const Sequence& visits, bool ordered, const TestSpec& spec,
                                       const Runtime& runtime) {
  SequenceVerdict verdict(visits.y);
  recording_ = Recording::of(visits);
  const Array y = screened(recording_, visits, ordered, spec.level, verdict);
  if (y.size() - y.isNaN().count() >= sequence_prior::kLeastRows + 2 * visits.x.cols()) {
    const std::vector<Rows> subjects = courses_of(visits, y);
    const SubjectModel& model =
        model_.emplace(SubjectModel::learn(visits, subjects, recording_.step, runtime));
    std::vector<Rows> sample;
    Rows rows;
    for (const Index k : shuffled(length(subjects), 5)) {
      if (length(rows) > kNoiseRows) break;
      sample.push_back(subjects[k]);
      rows.insert(rows.end(), subjects[k].begin(), subjects[k].end());
    }
    std::optional<Scores> scores;
    for (int pass = 0; pass < 2; ++pass) {
      scores = score(visits, sample, scores ? &*scores : nullptr, runtime);
      if (pass == 0) scores->own.setOnes();
      const ScoreTable table(pick(scores->levels, rows), pick(visits.time, rows));
      Noise blank;
      blank.least_scale = model.step > 0 ? 0.3 : 0.05;
      noise_ = learn_noise(table, table.fitted,
                           pick(scores->errors / (scores->sds * scores->own), rows), blank);
      if (pass == 0) scores = score(visits, sample, nullptr, runtime);
    }
  }
  return decide(visits, y, spec, std::move(verdict), runtime);
}

SequenceVerdict SubjectDetector::judge(const Sequence& visits, bool ordered, const TestSpec& spec,
                                       const Runtime& runtime) const {
  SequenceVerdict verdict(visits.y);
  const Array y = screened(recording_.with(visits), visits, ordered, spec.level, verdict);
  return decide(visits, y, spec, std::move(verdict), runtime);
}

SequenceVerdict SubjectDetector::decide(const Sequence& visits, const Array& y,
                                        const TestSpec& spec, SequenceVerdict verdict,
                                        const Runtime& runtime) const {
  const Rows rows = rows_where(y.size(), [&](Index i) { return !std::isnan(y[i]); });
  if (!model_ || !noise_) {
    for (const Index i : rows) verdict.findings[i] = Finding::kFewInSeries;
    return verdict;
  }
  const std::vector<Rows> subjects = courses_of(visits, y);
  const Scores first = score(visits, subjects, nullptr, runtime);
  const Scores scores = score(visits, subjects, &first, runtime);
  // No reading is surer than its rounding.
  const Array grain = pick(visits.y, rows).unaryExpr([&](double value) {
    return model_->step * model_->g.slope(value) / model_->spread + 1e-300;
  });
  const Array most = (Array(pick(scores.errors, rows)).abs() / grain - 0.5).max(0) * 2;
  const Array z = Array(pick(scores.z(), rows)).min(most).max(-most);
  const Array doubts = pick(scores.doubts, rows);
  const Array normal = noise_->normal_tails.p_values(z, doubts);
  const Array learnt = spec.normal_tails ? normal : noise_->tails.p_values(z, doubts);
  const auto cutoff_of = [&](const Array& p_values) {
    std::vector<double> tested;
    for (Index k = 0; k < length(rows); ++k) {
      if (visits.rows[rows[k]] >= 0) tested.push_back(p_values[k]);
    }
    const Index tests = length(tested);
    return false_discovery_cutoff(std::move(tested), tests, spec.level);
  };
  const double cutoff = cutoff_of(learnt);
  const double normal_cutoff = cutoff_of(normal);
  for (Index k = 0; k < length(rows); ++k) {
    const Index i = rows[k];
    const double reach = 2 * scores.sds[i] * scores.spreads[i] * scores.own[i];
    verdict.scores[i] = z[k];
    verdict.p_values[i] = learnt[k];
    verdict.expected[i] = model_->restore(scores.levels[i]);
    verdict.lower[i] = model_->restore(scores.levels[i] - reach);
    verdict.upper[i] = model_->restore(scores.levels[i] + reach);
    if (learnt[k] > cutoff && normal[k] > normal_cutoff) continue;
    const bool sure = learnt[k] <= cutoff && std::abs(z[k]) > sequence_prior::kLeastVisitScore;
    Event event{i, i, EventKind::kSpike, learnt[k], sure ? Finding::kOutlier : Finding::kInTail};
    const Index rival = scores.rivals[i];
    if (rival >= 0 && visits.rows[rival] >= 0) {
      event.finding = Finding::kVisitsDisagree;
      verdict.mark({rival, rival, EventKind::kSpike, learnt[k], event.finding});
    }
    verdict.mark(event);
  }
  return verdict;
}

Record SubjectDetector::save() const {
  Record record;
  recording_.save(record);
  if (!model_ || !noise_) return record;
  model_->save(record);
  Record part;
  noise_->save(part);
  nest(part, "noise", record);
  return record;
}

SubjectDetector SubjectDetector::load(const Record& record, Index columns) {
  SubjectDetector detector;
  detector.recording_ = Recording::load(record);
  if (!record.has("form")) return detector;
  detector.model_ = SubjectModel::load(record, columns);
  const ScoreTable table(Vector::Zero(1), Vector::Zero(1));
  detector.noise_ = Noise::load(nested(record, "noise"), Covariates(table, table.fitted.data()));
  return detector;
}

}  // namespace svrtrim
