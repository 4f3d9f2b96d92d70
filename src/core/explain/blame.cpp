#include "core/explain/blame.h"

namespace svrtrim {
namespace {

using audit_priors::kSure;

const Slip* slip_at(const RowPosterior& posterior, const Hypothesis& hypothesis, Index j) {
  for (const int k : hypothesis.slips) {
    if (posterior.slips[k].touches(j)) return &posterior.slips[k];
  }
  return nullptr;
}

// The likeliest hypothesis that passes the test, or else the one with no slip.
template <typename Test>
const Hypothesis& likeliest(const RowPosterior& posterior, Test test) {
  const Hypothesis* best = posterior.hypotheses.data();
  for (const Hypothesis& hypothesis : posterior.hypotheses) {
    if (hypothesis.slips.empty() || !test(hypothesis)) continue;
    if (best->slips.empty() || hypothesis.chance > best->chance) best = &hypothesis;
  }
  return *best;
}

WrongCell describe(const RowPosterior& posterior, Index j, double confidence, RowCheck& row) {
  const auto blames = [&](const Hypothesis& hypothesis) {
    return slip_at(posterior, hypothesis, j) != nullptr;
  };
  const Hypothesis& hypothesis = likeliest(posterior, blames);
  const Slip& slip = *slip_at(posterior, hypothesis, j);
  WrongCell cell{posterior.row, j, slip.cause, confidence};
  cell.cause_chance = posterior.chance_of([&](const Slip& other) { return &other == &slip; });
  cell.row_chance = 1 - posterior.chance_right();
  cell.score = posterior.score;
  const Rows unknown = apply(posterior, hypothesis, row);
  if (slip.cause == Cause::kLabel) {
    cell.expected = cell.suggestion = slip.restored;
    return cell;
  }
  const ColumnNoise& noise = row.model().noise(j);
  const auto [lower, middle, upper] = noise.interval(row.predictive(j, unknown));
  cell.variant = slip.variant;
  cell.lower = lower;
  cell.expected = middle;
  cell.upper = upper;
  if (cell.cause_chance < kSure * confidence) cell.cause = Cause::kUnknown;
  const bool restored = cell.cause != Cause::kUnknown && slip.restores();
  cell.suggestion = restored ? row.value(j) : noise.marginal().digits().rounded(middle);
  if (cell.cause == Cause::kSwap) cell.other = slip.column + slip.partner - j;
  return cell;
}

}  // namespace

std::vector<WrongCell> blame(const RowPosterior& posterior, RowCheck& row) {
  row.load(posterior.row);
  const Index cols = row.model().sheet().cols();
  const Vector chances = Vector::NullaryExpr(cols, [&](Index j) {
    return posterior.chance_of([&](const Slip& slip) { return slip.touches(j); });
  });
  const double wrong = posterior.chance_of([](const Slip&) { return true; });
  Rows named = rows_where(cols, [&](Index j) {
    return chances[j] > 0 && chances[j] >= std::min((1 - kSure) * wrong, chances.maxCoeff() / 2);
  });
  std::stable_sort(named.begin(), named.end(),
                   [&](Index a, Index b) { return chances[a] > chances[b]; });
  std::vector<WrongCell> cells;
  for (const Index j : named) {
    WrongCell cell = describe(posterior, j, chances[j], row);
    if (chances[j] < kSure * wrong) {
      // Beside a cell that is surely wrong, one that only might be as well is no finding.
      const Hypothesis& without = likeliest(posterior, [&](const Hypothesis& hypothesis) {
        return !slip_at(posterior, hypothesis, j);
      });
      const auto rival = std::find_if(named.begin(), named.end(), [&](Index k) {
        return chances[k] < kSure * wrong && slip_at(posterior, without, k) != nullptr;
      });
      const bool settled = chances.maxCoeff() >= kSure * wrong;
      if (rival == named.end() && settled) continue;
      cell.cause = Cause::kUndecided;
      if (rival != named.end()) cell.other = *rival;
    }
    cells.push_back(cell);
  }
  return cells;
}

}  // namespace svrtrim
