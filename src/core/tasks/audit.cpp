#include "core/tasks/audit.h"

#include <cstring>

#include "core/data/sampling.h"
#include "core/explain/slip_rates.h"

namespace svrtrim {
namespace {

using namespace audit_priors;

constexpr Index kSampleRows = 4000;
constexpr Index kBlockRows = 250;
constexpr Index kBlocksBetweenReports = 32;
constexpr int kMostRounds = 8;
// The share of the progress bar at which learning ends.
constexpr double kLearnt = 0.2;

// The model of the sample, and the keys that order the rows.
double working_bytes(const Sheet& sheet) {
  const double cols = as_real(sheet.cols());
  double features = 2 * cols + 60;
  for (const Variable& column : sheet.columns) features += as_real(column.levels);
  const double sample = as_real(std::min(sheet.rows, kSampleRows));
  return 8 *
         (8 * as_real(sheet.rows) + sample * (30 * cols + 3 * features) + 5 * features * features);
}

// With room for the list of posteriors to grow, and for the cells that each may give.
double bytes_of(const RowPosterior& posterior) {
  return static_cast<double>(3 * sizeof(RowPosterior) + 4 * sizeof(WrongCell) +
                             posterior.slips.capacity() * sizeof(Slip) +
                             2 * posterior.hypotheses.capacity() * sizeof(Hypothesis));
}

// Rows that depend on their contents alone, and not on the order of the rows, columns or levels.
Rows learning_rows(const Sheet& sheet, const Runtime& runtime) {
  std::vector<std::pair<std::uint64_t, Index>> keys;
  keys.reserve(sheet.rows);
  for (Index i = 0; i < sheet.rows; ++i) keys.emplace_back(0, i);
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

// The posteriors of row_at(0), ..., row_at(count - 1), in that order.
template <typename RowAt, typename Report>
std::vector<RowPosterior> examine_rows(const SheetModel& model, Index count, RowAt row_at,
                                       const Runtime& runtime, Report report) {
  std::vector<RowPosterior> posteriors;
  double bytes = working_bytes(model.sheet());
  for (Index first = 0; first < count; first += kBlockRows * kBlocksBetweenReports) {
    std::vector<std::vector<RowPosterior>> blocks(kBlocksBetweenReports);
    runtime.parallel(kBlocksBetweenReports, [&](Index block) {
      RowCheck row(model);
      const Index start = first + block * kBlockRows;
      for (Index k = start; k < std::min(start + kBlockRows, count); ++k) {
        runtime.poll();
        row.load(row_at(k));
        RowPosterior posterior = examine(row);
        if (!posterior.hypotheses.empty()) blocks[block].push_back(std::move(posterior));
      }
    });
    for (auto& block : blocks) {
      for (const RowPosterior& posterior : block) bytes += bytes_of(posterior);
      std::move(block.begin(), block.end(), std::back_inserter(posteriors));
    }
    runtime.require_memory(bytes);
    report(as_real(first) / as_real(count));
  }
  return posteriors;
}

// Finds the sample's wrong cells and learns without them, in turn.
void refine(SheetModel& model, const Runtime& runtime) {
  const Rows& sample = model.sample();
  const Index cols = model.sheet().cols();
  SheetModel::Cells before = SheetModel::Cells::Zero(length(sample), cols);
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<RowPosterior> posteriors = examine_rows(
        model, length(sample), [&](Index k) { return sample[k]; }, runtime, [](double) {});
    // The first model has been blurred by the errors, so it is read with more suspicion.
    const double rows = as_real(length(sample));
    weigh_hypotheses(posteriors, rows, kSlipsExpected + (round == 0 ? kRoughRate * rows : 0));
    SheetModel::Cells wrong = SheetModel::Cells::Zero(length(sample), cols);
    SheetModel::Cells explained = wrong;
    Index k = 0;
    for (const RowPosterior& posterior : posteriors) {
      while (sample[k] != posterior.row) ++k;
      if (posterior.chance_right() > 0.5) continue;
      for (Index j = 0; j < cols; ++j) {
        wrong(k, j) =
            posterior.chance_of([&](const Slip& slip) { return slip.touches(j); }) > 1 - kSure;
        explained(k, j) = posterior.chance_of([&](const Slip& slip) {
          return slip.touches(j) && slip.cause != Cause::kUnknown;
        }) > kSure;
      }
    }
    // The first scales and features were chosen with only the far values left out.
    if (round == 0 && wrong.any()) model.choose_bases(wrong, runtime);
    const double change = as_real((wrong != before).count()) / as_real(wrong.count() + 1);
    const bool last = round + 1 == kMostRounds || (round > 0 && change <= prior::kNotableShare);
    model.refit(wrong, explained, !last, runtime);
    runtime.report(kLearnt * (round + 1) / kMostRounds);
    if (last) return;
    before = wrong;
  }
}

// `rows` counts those that the rates of slips are a share of.
std::vector<WrongCell> wrong_cells(const SheetModel& model, double rows, const Runtime& runtime) {
  std::vector<RowPosterior> posteriors = examine_rows(
      model, model.sheet().rows, [](Index i) { return i; }, runtime,
      [&](double share) { runtime.report(kLearnt + (1 - kLearnt) * share); });
  weigh_hypotheses(posteriors, rows, kSlipsExpected);
  RowCheck row(model);
  std::vector<WrongCell> cells;
  for (const RowPosterior& posterior : posteriors) {
    runtime.poll();
    if (posterior.chance_right() > 1 - kSuspectChance &&
        std::abs(posterior.score) <= kSuspectScore) {
      continue;
    }
    for (const WrongCell& cell : blame(posterior, row)) cells.push_back(cell);
  }
  return cells;
}

}  // namespace

Audit audit_sheet(const Sheet& sheet, const Runtime& runtime) {
  runtime.require_memory(working_bytes(sheet));
  SheetModel model(sheet, learning_rows(sheet, runtime), runtime);
  refine(model, runtime);
  const auto logged = [&](Index j) { return model.judges(j) && model.noise(j).scale().knee > 0; };
  return {wrong_cells(model, as_real(sheet.rows), runtime), model.save(),
          rows_where(sheet.cols(), logged)};
}

std::vector<WrongCell> judge_sheet(const Sheet& sheet, const std::vector<Record>& model,
                                   const Runtime& runtime) {
  const SheetModel loaded(sheet, model);
  return wrong_cells(loaded, std::max(as_real(sheet.rows), loaded.rows_learnt()), runtime);
}

}  // namespace svrtrim
