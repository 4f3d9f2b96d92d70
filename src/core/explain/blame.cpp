#include "core/explain/blame.h"

#include <map>

namespace svrtrim {
namespace {

// The chance from which a cell or a cause is named, and that from which a rival is mentioned.
constexpr double kSure = 0.8;
constexpr double kPossible = 0.15;

const Slip* slip_at(const Doubt& doubt, const Hypothesis& account, Index j) {
  for (const int k : account.slips) {
    if (doubt.slips[k].touches(j)) return &doubt.slips[k];
  }
  return nullptr;
}

// The likeliest account that passes the test, or else the one with no slip.
template <typename Test>
const Hypothesis& likeliest(const Doubt& doubt, Test test) {
  const Hypothesis* best = doubt.accounts.data();
  for (const Hypothesis& account : doubt.accounts) {
    if (account.slips.empty() || !test(account)) continue;
    if (best->slips.empty() || account.chance > best->chance) best = &account;
  }
  return *best;
}

WrongCell describe(const Doubt& doubt, Index j, double confidence, RowCheck& row) {
  const auto blames = [&](const Hypothesis& account) {
    return slip_at(doubt, account, j) != nullptr;
  };
  const Hypothesis& account = likeliest(doubt, blames);
  const Slip& slip = *slip_at(doubt, account, j);
  WrongCell cell{doubt.row, j, slip.cause, confidence};
  const Rows unknown = apply(doubt, account, row);
  if (slip.cause == Cause::kLabel) {
    cell.expected = cell.suggestion = slip.restored;
    return cell;
  }
  const ColumnNoise& noise = row.model().noise(j);
  const auto [lower, middle, upper] = noise.interval(row.forecast(j, unknown, true));
  cell.value = row.recorded(j);
  cell.variant = slip.variant;
  cell.lower = lower;
  cell.expected = middle;
  cell.upper = upper;
  const double same = doubt.chance_of([&](const Slip& other) { return &other == &slip; });
  if (same < kSure * confidence) cell.cause = Cause::kUnknown;
  const bool restored = cell.cause != Cause::kUnknown && slip.restores();
  cell.rounded = noise.margin().digits().rounded(middle);
  cell.suggestion = restored ? row.value(j) : cell.rounded;
  if (cell.cause == Cause::kSwap) cell.other = slip.column + slip.partner - j;
  return cell;
}

}  // namespace

std::vector<WrongCell> blame(const Doubt& doubt, RowCheck& row) {
  row.load(doubt.row);
  const Index cols = row.model().sheet().cols();
  const Vector chances = Vector::NullaryExpr(cols, [&](Index j) {
    return doubt.chance_of([&](const Slip& slip) { return slip.touches(j); });
  });
  const double wrong = doubt.chance_of([](const Slip&) { return true; });
  Rows named = rows_where(cols, [&](Index j) {
    return chances[j] > 0 && chances[j] >= std::min(kPossible * wrong, chances.maxCoeff() / 2);
  });
  std::stable_sort(named.begin(), named.end(),
                   [&](Index a, Index b) { return chances[a] > chances[b]; });
  std::vector<WrongCell> cells;
  for (const Index j : named) {
    WrongCell cell = describe(doubt, j, chances[j], row);
    if (chances[j] < kSure * wrong) {
      // Beside a cell that is surely wrong, one that only might be as well is no finding.
      const Hypothesis& without =
          likeliest(doubt, [&](const Hypothesis& account) { return !slip_at(doubt, account, j); });
      const auto rival = std::find_if(named.begin(), named.end(), [&](Index k) {
        return chances[k] < kSure * wrong && slip_at(doubt, without, k) != nullptr;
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

void withdraw_chance_units(std::vector<WrongCell>& cells) {
  // By column and conversion. Conversion 0 stands for them all, and for none.
  std::map<std::pair<Index, int>, std::vector<double>> errors;
  for (const WrongCell& cell : cells) {
    const double error = cell.value - cell.expected;
    if (!std::isfinite(error) || (cell.cause != Cause::kUnit && cell.cause != Cause::kUnknown))
      continue;
    errors[{cell.column, 0}].push_back(error);
    if (cell.cause == Cause::kUnit) errors[{cell.column, cell.variant}].push_back(error);
  }
  for (auto& entry : errors) std::sort(entry.second.begin(), entry.second.end());
  for (WrongCell& cell : cells) {
    if (cell.cause != Cause::kUnit) continue;
    const double error = cell.value - cell.expected;
    const auto alike = [&](int variant) {
      const std::vector<double>& sorted = errors[{cell.column, variant}];
      return std::upper_bound(sorted.begin(), sorted.end(), std::max(error / 2, error * 2)) -
             std::lower_bound(sorted.begin(), sorted.end(), std::min(error / 2, error * 2));
    };
    if (2 * alike(cell.variant) >= alike(0)) continue;
    cell.cause = Cause::kUnknown;
    cell.suggestion = cell.rounded;
  }
}

}  // namespace svrtrim
