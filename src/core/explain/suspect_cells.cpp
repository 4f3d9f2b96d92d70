#include "core/explain/suspect_cells.h"

namespace svrtrim {
namespace {

// This only saves time.
constexpr Index kMostOdd = 8;

using Gains = std::vector<std::pair<double, Index>>;

// The cells whose log likelihood gains most, and more than 1.
void take_best(Gains gains, Rows& cells) {
  std::sort(gains.rbegin(), gains.rend());
  for (Index k = 0; k < std::min(kSearchWidth, length(gains)) && gains[k].first > 1; ++k) {
    if (!contains(cells, gains[k].second)) cells.push_back(gains[k].second);
  }
}

bool may_be_wrong(const RowCheck& row, Index j, const Rows& odd) {
  return !std::isnan(row.value(j)) && !contains(odd, j) &&
         !contains(row.model().sheet().trusted, j);
}

// Two wild values would hide each other, since each makes the other's mean a wild one. So they are
// below any rarity. An exact relation does not vouch for one: it may have been computed from it.
double rarity(RowCheck& row, Index j, const Rows& hidden) {
  const ColumnNoise& noise = row.model().noise(j);
  const auto [low, high] = noise.marginal().range(row.own(j));
  const double z = noise.scale()(row.value(j));
  const double beyond = std::max(low - z, z - high);
  if (beyond > (high - low) / 5) return -beyond;
  if (row.model().sheet().is_cleared(row.row(), j)) return 1;
  return noise.rarity(row.value(j), row.predictive(j, hidden), row.own(j));
}

// Hides the oddest number until the rest agree, and adds the labels that those contradict.
Rows odd_cells(RowCheck& row) {
  const SheetModel& model = row.model();
  Rows odd;
  while (length(odd) < kMostOdd) {
    std::pair<double, Index> oddest(kOddRarity, kNoColumn);
    for (Index j = 0; j < model.sheet().cols(); ++j) {
      if (!model.judges(j) || !may_be_wrong(row, j, odd)) continue;
      oddest = std::min(oddest, {rarity(row, j, odd), j});
    }
    if (oddest.second == kNoColumn) break;
    odd.push_back(oddest.second);
  }
  for (Index j = 0; j < model.sheet().cols(); ++j) {
    if (model.sheet().is_number(j) || !may_be_wrong(row, j, odd)) continue;
    if (!model.foretells(j, row.value(j)) || model.sheet().is_cleared(row.row(), j)) continue;
    if (row.label_chance(j, odd) >= kOddRarity) continue;
    // One label against another is the business of the keys.
    const Rows hidden = rows_where(model.sheet().cols(), [&](Index k) {
      return !model.sheet().is_number(k) || contains(odd, k);
    });
    if (row.label_chance(j, hidden) < kOddRarity) odd.push_back(j);
  }
  return odd;
}

// Adds the cells without which cell j would fit, and those with which it may have been swapped.
void add_rivals(RowCheck& row, Index j, const Rows& odd, Rows& cells) {
  const SheetModel& model = row.model();
  const Sheet& sheet = model.sheet();
  const auto log_density = [&](Index k, double value, const Predictive& at) {
    return model.noise(k).log_density(value, at, row.own(k));
  };
  const auto log_chance = [&](Index k, double value, const Predictive& at) {
    return log_density(k, value, at) + log_width_of(row, k, value);
  };
  const double before = log_density(j, row.value(j), row.predictive(j, odd));
  Gains rivals;
  Gains partners;
  for (Index k = 0; k < sheet.cols(); ++k) {
    const bool label = !sheet.is_number(k);
    if (!(label || model.judges(k)) || !may_be_wrong(row, k, odd)) continue;
    if (sheet.is_cleared(row.row(), k)) continue;
    Rows hidden = odd;
    hidden.push_back(k);
    const Predictive at_j = row.predictive(j, hidden);
    rivals.emplace_back(log_density(j, row.value(j), at_j) - before, k);
    if (label || !could_be(row, j, row.value(k), at_j)) continue;
    const Predictive at_k = row.predictive(k, hidden);
    partners.emplace_back(log_chance(j, row.value(k), at_j) + log_chance(k, row.value(j), at_k) -
                              log_chance(k, row.value(k), at_k) -
                              log_width_of(row, j, row.value(j)) - before,
                          k);
  }
  take_best(rivals, cells);
  take_best(partners, cells);
}

}  // namespace

SuspectCells suspect_cells(RowCheck& row) {
  const Rows odd = odd_cells(row);
  if (odd.empty()) return {};
  Rows cells = odd;
  const SheetModel& model = row.model();
  for (Index k = 0; k < std::min<Index>(length(odd), 2) && model.judges(odd[k]); ++k) {
    add_rivals(row, odd[k], odd, cells);
  }
  std::reverse(cells.begin(), cells.end());
  // Numbers are foretold by labels better than the reverse.
  std::stable_partition(cells.begin(), cells.end(), [&](Index j) { return !model.judges(j); });
  if (!model.judges(odd[0])) return {cells, length(odd), 0};
  const double score = model.noise(odd[0]).score(row.value(odd[0]), row.predictive(odd[0], odd));
  return {cells, length(odd), score};
}

}  // namespace svrtrim
