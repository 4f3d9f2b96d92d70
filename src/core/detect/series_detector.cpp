#include "core/detect/series_detector.h"

#include <algorithm>

#include "core/detect/series_search.h"
#include "core/learn/seasons.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

constexpr Index kRememberedRows = 300;

SequenceVerdict with_too_few(SequenceVerdict verdict, const Array& y) {
  for (Index i = 0; i < y.size(); ++i) {
    if (!std::isnan(y[i])) verdict.findings[i] = Finding::kFewInSeries;
  }
  return verdict;
}

}  // namespace

SequenceVerdict SeriesDetector::learn(const Sequence& series, const TestSpec& spec,
                                      const Runtime& runtime) {
  SequenceVerdict verdict(series.y);
  recording_ = Recording::of(series);
  const Array y = recording_.screen(series, spec.level / as_real(series.size()), verdict);
  if (y.size() - y.isNaN().count() < sequence_prior::kLeastRows) return with_too_few(verdict, y);
  SeriesModel& model = model_.emplace(
      SeriesModel::learn(series, y, recording_.with_atoms(series, y), recording_.step));
  runtime.poll();
  SeriesSearch search(model, series, y, recording_);
  spikes_ = search.spike_noise();
  jumps_ = search.jump_noise();
  least_error_ = search.least_error();
  search.run(spikes_, jumps_, least_error_, spec, verdict, runtime);
  return verdict;
}

SequenceVerdict SeriesDetector::judge(const Sequence& series, const TestSpec& spec,
                                      const Runtime& runtime) const {
  SequenceVerdict verdict(series.y);
  const Array y =
      recording_.with(series).screen(series, spec.level / as_real(series.size()), verdict);
  if (!model_ || y.size() - y.isNaN().count() < sequence_prior::kLeastRows) {
    return with_too_few(verdict, y);
  }
  SeriesSearch(*model_, series, y, recording_)
      .run(spikes_, jumps_, least_error_, spec, verdict, runtime);
  return verdict;
}

Index SeriesDetector::memory() const {
  Index rows = kRememberedRows;
  for (const Index period : model_ ? model_->periods : Rows()) {
    rows = std::max(rows, kSeasonCycles * period + 1);
  }
  return rows;
}

Record SeriesDetector::save() const {
  Record record;
  recording_.save(record);
  if (!model_) return record;
  model_->save(record);
  record.set("least_error", least_error_);
  for (const auto& [name, noise] : {std::pair{"spikes", &spikes_}, {"jumps", &jumps_}}) {
    Record part;
    noise->save(part);
    nest(part, name, record);
  }
  return record;
}

SeriesDetector SeriesDetector::load(const Record& record, Index columns) {
  SeriesDetector detector;
  detector.recording_ = Recording::load(record);
  if (!record.has("form")) return detector;
  detector.model_ = SeriesModel::load(record, columns);
  detector.least_error_ = record.number("least_error");
  const ScoreTable table(Vector::Zero(1), {});
  const Covariates covariates(table, table.fitted.data());
  detector.spikes_ = Noise::load(nested(record, "spikes"), covariates);
  detector.jumps_ = Noise::load(nested(record, "jumps"), covariates);
  return detector;
}

}  // namespace svrtrim
