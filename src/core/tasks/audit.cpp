#include "core/tasks/audit.h"

#include <cstring>
#include <map>

#include "core/data/sampling.h"
#include "core/explain/slip_rates.h"
#include "core/tasks/audit_labels.h"

namespace svrtrim {
namespace {

constexpr Index kSampleRows = 4000;
constexpr Index kBlockRows = 250;
constexpr Index kBlocksBetweenReports = 32;
constexpr int kMostRounds = 8;
// Learning ends when this share of the wrong cells changes, and starts afresh when that share does.
constexpr double kSettled = 0.05;
constexpr double kUpset = 0.25;
// The shares of the progress bar at which learning and then the pass over the rows end.
constexpr double kLearnt = 0.2;
constexpr double kExamined = 0.8;
// A row that is not flagged is a suspect from this chance of being wrong, or this score.
constexpr double kSuspectChance = 0.3;
constexpr double kSuspectScore = 10;

// How many rows are thought to have a slip, before any has been seen.
double expected_slips(Index rows) { return 1 + as_real(rows) / 5000; }

// The model of the sample, and the vectors by row that order the rows and check the labels.
double working_bytes(const Sheet& sheet) {
  const double cols = as_real(sheet.cols());
  double features = 2 * cols + 60;
  double levels = 0;
  for (const Variable& column : sheet.columns) {
    features += as_real(column.levels);
    levels = std::max(levels, as_real(column.levels));
  }
  const double sample = as_real(std::min(sheet.rows, kSampleRows));
  const double per_row = levels > 0 ? 24 + cols + 4 * levels : 8;
  const double per_sampled_row = 30 * cols + 3 * features + (levels > 0 ? 600 + 60 * levels : 0);
  return 8 * (as_real(sheet.rows) * per_row + sample * per_sampled_row + 5 * features * features);
}

// With room for the list of doubts to grow, and for the cells that each may give.
double bytes_of(const Doubt& doubt) {
  return static_cast<double>(3 * sizeof(Doubt) + 4 * sizeof(WrongCell) +
                             doubt.slips.capacity() * sizeof(Slip) +
                             2 * doubt.accounts.capacity() * sizeof(Hypothesis));
}

// Rows that depend on their contents alone, and not on the order of the rows, columns or levels.
Rows learning_rows(const Sheet& sheet, const Vector& weights, const Runtime& runtime) {
  std::vector<std::pair<std::uint64_t, Index>> keys;
  keys.reserve(sheet.rows);
  for (const Index i : positive_rows(weights)) keys.emplace_back(0, i);
  for (Index j = 0; j < sheet.cols(); ++j) {
    if (!sheet.is_number(j)) continue;
    runtime.poll();
    for (auto& [key, i] : keys) {
      const double value = sheet.at(i, j);
      std::uint64_t bits = 0;
      if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
      key += hash(bits, 9);
    }
  }
  const auto by_numbers = keys;
  for (const Variable& column : sheet.columns) {
    if (!column.is_factor()) continue;
    runtime.poll();
    // A level is known by its rows.
    std::vector<std::uint64_t> levels(column.levels + 1);
    for (const auto& [key, i] : by_numbers) levels[std::max(column.codes[i], 0)] += hash(key, 10);
    for (auto& [key, i] : keys) key += hash(levels[std::max(column.codes[i], 0)], 11);
  }
  Index comparisons = 0;
  std::sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
    if (++comparisons % (1 << 20) == 0) runtime.poll();
    return a < b;
  });
  Rows rows = sample_rows(Vector::Ones(length(keys)), kSampleRows);
  for (Index& row : rows) row = keys[row].second;
  return rows;
}

// The doubts about row_at(0), ..., row_at(count - 1), in that order.
template <typename RowAt, typename Report>
std::vector<Doubt> find_doubts(const SheetModel& model, Index count, RowAt row_at,
                               const Runtime& runtime, Report report) {
  std::vector<Doubt> doubts;
  double bytes = working_bytes(model.sheet());
  for (Index first = 0; first < count; first += kBlockRows * kBlocksBetweenReports) {
    std::vector<std::vector<Doubt>> blocks(kBlocksBetweenReports);
    runtime.parallel(kBlocksBetweenReports, [&](Index block) {
      RowCheck row(model);
      const Index start = first + block * kBlockRows;
      for (Index k = start; k < std::min(start + kBlockRows, count); ++k) {
        runtime.poll();
        row.load(row_at(k));
        Doubt doubt = examine(row, false);
        if (!doubt.accounts.empty()) blocks[block].push_back(std::move(doubt));
      }
    });
    for (auto& block : blocks) {
      for (const Doubt& doubt : block) bytes += bytes_of(doubt);
      std::move(block.begin(), block.end(), std::back_inserter(doubts));
    }
    runtime.require_memory(bytes);
    report(as_real(first) / as_real(count));
  }
  return doubts;
}

// Finds the sample's wrong cells and learns without them, in turn.
void refine(SheetModel& model, const Runtime& runtime) {
  const Rows& sample = model.sample();
  const Index cols = model.sheet().cols();
  SheetModel::Cells before = SheetModel::Cells::Zero(length(sample), cols);
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Doubt> doubts = find_doubts(
        model, length(sample), [&](Index k) { return sample[k]; }, runtime, [](double) {});
    // The first model has been blurred by the errors, so it is read with more suspicion.
    const double rows = as_real(length(sample));
    weigh_accounts(doubts, rows, expected_slips(length(sample)) + (round == 0 ? 0.02 * rows : 0));
    SheetModel::Cells wrong = SheetModel::Cells::Zero(length(sample), cols);
    SheetModel::Cells explained = wrong;
    Index k = 0;
    for (const Doubt& doubt : doubts) {
      while (sample[k] != doubt.row) ++k;
      if (doubt.chance_right() > 0.5) continue;
      for (Index j = 0; j < cols; ++j) {
        wrong(k, j) = doubt.chance_of([&](const Slip& slip) { return slip.touches(j); }) > 0.25;
        explained(k, j) = doubt.chance_of([&](const Slip& slip) {
          return slip.touches(j) && slip.cause != Cause::kUnknown;
        }) > 0.8;
      }
    }
    const double change = as_real((wrong != before).count()) / as_real(wrong.count() + 1);
    if (change > kUpset) model.choose_bases(wrong, runtime);
    model.refit(wrong, explained, runtime);
    runtime.report(kLearnt * (round + 1) / kMostRounds);
    if (round > 0 && change <= kSettled) return;
    before = wrong;
  }
}

// The greatest chance of being right that a flagged row has, if such chances may average `level`.
// A crowd of sure errors does not buy the right to flag a doubtful row.
double flagging_limit(const std::vector<Doubt>& doubts, double level) {
  std::vector<double> chances;
  chances.reserve(doubts.size());
  for (const Doubt& doubt : doubts) chances.push_back(doubt.chance_right());
  std::sort(chances.begin(), chances.end());
  double limit = -1;
  double total = 0;
  for (Index k = 0; k < length(chances) && chances[k] < std::min(4 * level, 0.5); ++k) {
    total += chances[k];
    if (total <= level * as_real(k + 1)) limit = chances[k];
  }
  return limit;
}

Audit blank_audit(const SheetModel& model) {
  const Sheet& sheet = model.sheet();
  Audit audit;
  audit.unjudged =
      rows_where(sheet.cols(), [&](Index j) { return sheet.is_number(j) && !model.judges(j); });
  audit.logged = rows_where(
      sheet.cols(), [&](Index j) { return model.judges(j) && model.noise(j).scale().knee > 0; });
  return audit;
}

void add_cells(const Doubt& doubt, bool sure, RowCheck& row, Audit& audit) {
  for (const WrongCell& cell : blame(doubt, row)) {
    audit.cells.push_back(cell);
    audit.sure.push_back(sure);
  }
}

// The host predicts many rows far faster than one. So a first pass over the rows only notes what it
// would have liked to know.
class Predictions {
 public:
  double operator()(Index row, const Vector& values) {
    std::vector<double> key(values.data(), values.data() + values.size());
    key.push_back(as_real(row));
    return known_.emplace(std::move(key), kMissing).first->second;
  }

  void fetch(const Predict& predict) {
    if (known_.empty()) return;
    Rows rows;
    Matrix values(length(known_), length(known_.begin()->first) - 1);
    for (const auto& [key, fitted] : known_) {
      values.row(length(rows)) = Eigen::Map<const Vector>(key.data(), values.cols());
      rows.push_back(static_cast<Index>(key.back()));
    }
    const Vector fitted = predict(rows, values);
    if (fitted.size() != values.rows())
      throw std::invalid_argument("There is not one value a row.");
    Index k = 0;
    for (auto& entry : known_) {
      entry.second = std::isfinite(fitted[k]) ? fitted[k] : kMissing;
      ++k;
    }
  }

 private:
  // Bytes, since a missing value is not equal to itself.
  struct Before {
    bool operator()(const std::vector<double>& a, const std::vector<double>& b) const {
      return std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) < 0;
    }
  };
  std::map<std::vector<double>, double, Before> known_;
};

}  // namespace

Audit audit_sheet(const Sheet& sheet, double level, const Runtime& runtime) {
  runtime.require_memory(working_bytes(sheet));
  SheetModel model(sheet, learning_rows(sheet, Vector::Ones(sheet.rows), runtime), runtime);
  refine(model, runtime);
  Audit audit = blank_audit(model);
  {
    std::vector<Doubt> doubts = find_doubts(
        model, sheet.rows, [](Index i) { return i; }, runtime,
        [&](double share) { runtime.report(kLearnt + (kExamined - kLearnt) * share); });
    weigh_accounts(doubts, as_real(sheet.rows), expected_slips(sheet.rows));
    const double limit = flagging_limit(doubts, level);
    RowCheck row(model);
    for (const Doubt& doubt : doubts) {
      runtime.poll();
      const bool sure = doubt.chance_right() <= limit;
      if (sure || doubt.chance_right() <= 1 - kSuspectChance ||
          std::abs(doubt.score) > kSuspectScore) {
        add_cells(doubt, sure, row, audit);
      }
    }
  }
  withdraw_chance_units(audit.cells);
  runtime.report(kExamined);
  check_labels(model, level, audit, runtime);
  return audit;
}

Audit explain_rows(const Sheet& sheet, const Vector& weights, const Rows& removed,
                   const Rows& suspects, const Predict& predict, const Runtime& runtime) {
  runtime.require_memory(working_bytes(sheet));
  SheetModel model(sheet, learning_rows(sheet, weights, runtime), runtime);
  refine(model, runtime);
  Audit audit = blank_audit(model);
  if (!model.judges(sheet.response)) return audit;
  Rows rows = removed;
  rows.insert(rows.end(), suspects.begin(), suspects.end());
  std::vector<Doubt> doubts;
  for (Index first = 0; first < length(rows); first += kSampleRows) {
    Predictions predictions;
    RowCheck row(model, std::ref(predictions));
    const auto examine_at = [&](Index k) {
      runtime.poll();
      row.load(rows[k]);
      return examine(row, true);
    };
    const Index end = std::min(first + kSampleRows, length(rows));
    for (Index k = first; k < end; ++k) examine_at(k);
    predictions.fetch(predict);
    for (Index k = first; k < end; ++k) doubts.push_back(examine_at(k));
    runtime.report(kLearnt + (1 - kLearnt) * as_real(end) / as_real(length(rows)));
  }
  for (Index k = 0; k < length(removed); ++k) doubts[k].accounts[0].log_likelihood = -kInfinity;
  weigh_accounts(doubts, as_real(sheet.rows), expected_slips(sheet.rows), true);
  RowCheck row(model);
  for (Index k = 0; k < length(doubts); ++k) add_cells(doubts[k], k < length(removed), row, audit);
  withdraw_chance_units(audit.cells);
  return audit;
}

}  // namespace svrtrim
