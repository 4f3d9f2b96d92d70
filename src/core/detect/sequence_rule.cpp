#include "core/detect/sequence_rule.h"

#include <algorithm>

#include "core/data/quantiles.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

// A coded factor with more levels than this is left to the noise, or to the subjects' own levels.
constexpr Index kMostDummies = 100;

Index predictor_count(const Table& table) {
  Index count = table.x.cols();
  for (const CodedFactor& factor : table.x.factors) {
    if (factor.levels <= kMostDummies) count += factor.levels - 1;
  }
  return count;
}

Matrix predictors(const Table& table, const Rows& rows) {
  Matrix x = Matrix::Zero(length(rows), predictor_count(table));
  Index first = table.x.cols();
  x.leftCols(first) = table.x.gather(rows);
  for (const CodedFactor& factor : table.x.factors) {
    if (factor.levels > kMostDummies) continue;
    for (Index k = 0; k < length(rows); ++k) {
      if (factor.level(rows[k]) > 0) x(k, first + factor.level(rows[k]) - 1) = 1;
    }
    first += factor.levels - 1;
  }
  return x;
}

// The rows of each series, and last those of all other subjects.
template <typename IsSeries>
std::vector<Rows> parts_of(const Sequence& all, IsSeries is_series) {
  std::vector<Rows> parts;
  Rows others;
  for (Rows& rows : all.by_subject()) {
    if (is_series(rows)) {
      parts.push_back(std::move(rows));
    } else {
      others.insert(others.end(), rows.begin(), rows.end());
    }
  }
  parts.push_back(std::move(others));
  return parts;
}

// Gathers the parts' verdicts into one on the table.
class Gathered {
 public:
  explicit Gathered(const Table& table)
      : verdict_(table.rows()),
        expected_(table.y()),
        lower_(table.y()),
        upper_(table.y()),
        kinds_(Vector::Zero(table.rows())) {
    verdict_.p_values = Vector::Ones(table.rows());
  }

  // Safe on several threads, since the parts share no row.
  void add(const Sequence& part, const SequenceVerdict& found) {
    for (Index k = 0; k < part.size(); ++k) {
      const Index i = part.rows[k];
      if (i < 0) continue;
      verdict_.findings[i] = found.findings[k];
      verdict_.scores[i] = found.scores[k];
      verdict_.p_values[i] = found.p_values[k];
      expected_[i] = found.expected[k];
      lower_[i] = found.lower[k];
      upper_[i] = found.upper[k];
      kinds_[i] = static_cast<double>(found.kinds[k]);
    }
  }

  // Removes the rows with a code in a predictor, and returns the others.
  Sequence without_codes(Sequence all) {
    Flags coded = Flags::Zero(all.size());
    for (Index j = 0; j < all.x.cols(); ++j) {
      const auto x = all.x.col(j);
      const Vector codes = far_codes(
          pick(x, rows_where(x.size(), [&](Index k) { return k == 0 || x[k] != x[k - 1]; })));
      for (Index k = 0; codes.size() > 0 && k < x.size(); ++k) {
        coded[k] = coded[k] || (all.rows[k] >= 0 && is_among(x[k], codes, 0));
      }
    }
    order_ = all.rows;
    subjects_ = all.subjects;
    if (!coded.any() || coded.all()) return all;
    for (const Index k : rows_where(all.size(), [&](Index m) { return coded[m]; })) {
      verdict_.findings[all.rows[k]] = Finding::kOutlier;
      verdict_.p_values[all.rows[k]] = 0;
      kinds_[all.rows[k]] = static_cast<double>(EventKind::kCode);
    }
    return all.select(rows_where(all.size(), [&](Index k) { return !coded[k]; }));
  }

  Verdict finish() {
    Vector events = Vector::Zero(kinds_.size());
    double count = 0;
    for (Index k = 0, last = -1; k < length(order_); last = order_[k++]) {
      const Index i = order_[k];
      if (i < 0 || kinds_[i] == 0) continue;
      const bool goes_on = last >= 0 && subjects_[k] == subjects_[k - 1] &&
                           kinds_[last] == kinds_[i] &&
                           verdict_.findings[last] == verdict_.findings[i];
      events[i] = goes_on ? count : ++count;
    }
    verdict_.more.set("event", events);
    verdict_.more.set("kind", kinds_);
    verdict_.more.set("expected", expected_);
    verdict_.more.set("lower", lower_);
    verdict_.more.set("upper", upper_);
    return std::move(verdict_);
  }

 private:
  Verdict verdict_;
  Vector expected_;
  Vector lower_;
  Vector upper_;
  Vector kinds_;
  Rows order_;  // The table's rows, in order of subject and time.
  Rows subjects_;
};

}  // namespace

Sequence SequenceRule::read(const Table& table, const Vector& weights) const {
  Sequence all;
  all.rows = positive_rows(weights);
  const Index count = length(all.rows);
  const auto column = [&](const double* values, double otherwise) -> Array {
    if (values == nullptr) return Array::Constant(count, otherwise);
    return pick(Eigen::Map<const Vector>(values, table.rows()), all.rows);
  };
  all.subjects.resize(count);
  for (Index k = 0; table.subject && k < count; ++k)
    all.subjects[k] = table.subject->level(all.rows[k]);
  all.time = column(table.time, 0);
  all.y = column(table.response.values, 0);
  all.width = (usual_precision_ / column(table.precisions(), usual_precision_)).sqrt();
  all.x = predictors(table, all.rows);
  return all;
}

TestSpec SequenceRule::share_of(const Sequence& part, Index rows) const {
  const Index own = part.size() - std::count(part.rows.begin(), part.rows.end(), -1);
  return {spec_.level * as_real(own) / as_real(rows), spec_.normal_tails, spec_.any_crowd};
}

Verdict SequenceRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  runtime.require_memory(8 * as_real(table.rows()) * as_real(3 * predictor_count(table) + 40));
  if (table.precisions() != nullptr) {
    usual_precision_ = quantile(
        pick(Eigen::Map<const Vector>(table.weights, table.rows()), positive_rows(weights)), 0.5);
  }
  Gathered gathered(table);
  const Sequence all = gathered.without_codes(read(table, weights).sorted());
  const bool ordered = table.time != nullptr;
  const std::vector<Rows> parts = parts_of(all, [&](const Rows& rows) {
    return ordered && (length(rows) >= sequence_prior::kSeriesRows || length(rows) == all.size());
  });
  series_.clear();
  for (Index k = 0; k + 1 < length(parts); ++k) series_[all.subjects[parts[k][0]]];
  const auto learn_part = [&](const Rows& rows, bool series, const Runtime& own) {
    std::optional<Sequence> copy;
    const Sequence& part = length(rows) == all.size() ? all : copy.emplace(all.select(rows));
    const TestSpec spec = share_of(part, all.size());
    gathered.add(part, series ? series_.at(part.subjects[0]).learn(part, spec, own)
                              : subjects_.learn(part, ordered, spec, own));
  };
  runtime.parallel(length(parts) - 1,
                   [&](Index k) { learn_part(parts[k], true, runtime.nested()); });
  if (!parts.back().empty()) learn_part(parts.back(), false, runtime);
  Verdict verdict = gathered.finish();

  Rows last;
  repeated_times_ = 0;
  for (Rows& rows : all.by_subject()) {
    const auto series = series_.find(all.subjects[rows[0]]);
    for (Index k = 1; series != series_.end() && k < length(rows); ++k) {
      repeated_times_ += static_cast<Index>(all.time[rows[k]] == all.time[rows[k - 1]]);
    }
    const auto wrong = [&](Index k) { return verdict.findings[all.rows[k]] == Finding::kOutlier; };
    rows.erase(std::remove_if(rows.begin(), rows.end(), wrong), rows.end());
    const Index memory =
        series == series_.end() ? SubjectDetector::kMemory : series->second.memory();
    last.insert(last.end(), rows.end() - std::min(memory, length(rows)), rows.end());
  }
  remembered_ = all.select(last);
  return verdict;
}

Verdict SequenceRule::judge(const Table& table, const MatrixView& /*fitted*/,
                            const Runtime& runtime) const {
  if (table.rows() == 0) return Gathered(table).finish();
  const Sequence fresh = read(table, Vector::Ones(table.rows())).sorted();
  const bool ordered = table.time != nullptr;
  // A new row takes the place of a remembered one at its time.
  std::vector<std::pair<Index, double>> taken;
  for (Index k = 0; ordered && k < fresh.size(); ++k)
    taken.emplace_back(fresh.subjects[k], fresh.time[k]);
  const Rows earlier = rows_where(remembered_.size(), [&](Index k) {
    return !std::binary_search(taken.begin(), taken.end(),
                               std::pair(remembered_.subjects[k], remembered_.time[k]));
  });
  Gathered gathered(table);
  const Sequence all =
      gathered.without_codes(remembered_.select(earlier).followed_by(fresh).sorted());
  const std::vector<Rows> parts = parts_of(all, [&](const Rows& rows) {
    const Index subject = all.subjects[rows[0]];
    return series_.count(subject) > 0 ||
           (ordered && length(rows) >= sequence_prior::kSeriesRows + SubjectDetector::kMemory);
  });
  for (Index k = 0; k < length(parts); ++k) {
    const Sequence part = all.select(parts[k]);
    const TestSpec spec = share_of(part, table.rows());
    if (spec.level == 0) continue;
    const auto series = series_.find(part.subjects[0]);
    if (k + 1 == length(parts)) {
      gathered.add(part, subjects_.judge(part, ordered, spec, runtime));
    } else {
      gathered.add(part, series != series_.end() ? series->second.judge(part, spec, runtime)
                                                 : SeriesDetector().learn(part, spec, runtime));
    }
  }
  return gathered.finish();
}

Record SequenceRule::save() const {
  Record record;
  Rows subjects;
  for (const auto& [subject, detector] : series_) {
    subjects.push_back(subject);
    nest(detector.save(), std::to_string(subject + 1), record);
  }
  record.set("series", subjects);
  nest(subjects_.save(), "subjects", record);
  record.set("remembered", remembered_.packed());
  record.set("usual_precision", usual_precision_);
  record.set("repeated_times", as_real(repeated_times_));
  return record;
}

void SequenceRule::load(const Record& record, const Table& table) {
  const Index columns = predictor_count(table);
  for (const Index subject : record.positions("series", std::numeric_limits<int>::max())) {
    series_[subject] = SeriesDetector::load(nested(record, std::to_string(subject + 1)), columns);
  }
  subjects_ = SubjectDetector::load(nested(record, "subjects"), columns);
  const Matrix& remembered = record.matrix("remembered", Record::kAnySize, 4 + columns);
  if (!remembered.allFinite()) throw Damaged("remembered");
  remembered_ = Sequence::unpack(remembered);
  usual_precision_ = record.number("usual_precision");
}

}  // namespace svrtrim
