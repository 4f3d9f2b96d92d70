#include "core/explain/suspect_cells.h"

namespace svrtrim {
namespace {

// These only save time: a cell that passes them could not have been blamed.
constexpr double kOddRarity = 0.003;
constexpr double kLeastGain = 1;  // In log likelihood.
constexpr Index kMostOdd = 8;
constexpr Index kMostRivals = 4;
constexpr Index kMostPartners = 2;
constexpr Index kMostRivalLevels = 12;

using Gains = std::vector<std::pair<double, Index>>;

void take_best(Gains gains, Index count, Rows& cells) {
  std::sort(gains.rbegin(), gains.rend());
  for (Index k = 0; k < std::min(count, length(gains)) && gains[k].first > kLeastGain; ++k) {
    if (!contains(cells, gains[k].second)) cells.push_back(gains[k].second);
  }
}

// Two wild values would hide each other, since each makes the other's forecast a wild guess.
double rarity(RowCheck& row, Index j, const Rows& hidden) {
  const ColumnNoise& noise = row.model().noise(j);
  const auto [low, high] = noise.margin().range(row.own(j));
  const double z = noise.scale()(row.value(j));
  const double beyond = std::max(low - z, z - high);
  // Below any rarity, and the wildest lowest.
  return beyond > (high - low) / 5
             ? -beyond
             : noise.rarity(row.value(j), row.forecast(j, hidden), row.own(j));
}

// Hides the oddest cell until the rest agree.
Rows odd_cells(RowCheck& row, bool flagged) {
  const SheetModel& model = row.model();
  Rows odd;
  if (flagged) odd.push_back(model.sheet().response);
  while (length(odd) < kMostOdd) {
    std::pair<double, Index> oddest(kOddRarity, kNoColumn);
    for (Index j = 0; j < model.sheet().cols(); ++j) {
      if (!model.judges(j) || std::isnan(row.value(j)) || contains(odd, j)) continue;
      oddest = std::min(oddest, {rarity(row, j, odd), j});
    }
    if (oddest.second == kNoColumn) break;
    odd.push_back(oddest.second);
  }
  return odd;
}

// Adds the cells without which cell j would fit, and those with which it may have been swapped.
void add_rivals(RowCheck& row, Index j, const Rows& odd, Rows& cells) {
  const SheetModel& model = row.model();
  const Sheet& sheet = model.sheet();
  const auto log_density = [&](Index k, double value, const Predictive& forecast) {
    return model.noise(k).log_density(value, forecast, row.own(k));
  };
  const auto log_chance = [&](Index k, double value, const Predictive& forecast) {
    return log_density(k, value, forecast) + log_width_of(row, k, value);
  };
  const double before = log_density(j, row.value(j), row.forecast(j, odd));
  Gains rivals;
  Gains partners;
  for (Index k = 0; k < sheet.cols(); ++k) {
    const bool label = sheet.columns[k].is_factor() && sheet.columns[k].levels <= kMostRivalLevels;
    if (!(label || model.judges(k)) || std::isnan(row.value(k)) || contains(odd, k)) continue;
    Rows hidden = odd;
    hidden.push_back(k);
    const Predictive at_j = row.forecast(j, hidden);
    rivals.emplace_back(log_density(j, row.value(j), at_j) - before, k);
    if (label || model.noise(j).rarity(row.value(k), at_j, row.own(j)) < kOddRarity / 100) continue;
    const Predictive at_k = row.forecast(k, hidden);
    partners.emplace_back(log_chance(j, row.value(k), at_j) + log_chance(k, row.value(j), at_k) -
                              log_chance(k, row.value(k), at_k) -
                              log_width_of(row, j, row.value(j)) - before,
                          k);
  }
  take_best(rivals, kMostRivals, cells);
  take_best(partners, kMostPartners, cells);
}

}  // namespace

SuspectCells suspect_cells(RowCheck& row, bool flagged) {
  const Rows odd = odd_cells(row, flagged);
  if (odd.empty()) return {};
  Rows cells = odd;
  for (Index k = 0; k < std::min<Index>(length(odd), 2); ++k) add_rivals(row, odd[k], odd, cells);
  std::reverse(cells.begin(), cells.end());
  // Numbers are forecast from labels, and a response from its predictors, better than the reverse.
  const SheetModel& model = row.model();
  std::stable_partition(cells.begin(), cells.end(), [&](Index j) { return !model.judges(j); });
  std::stable_partition(cells.begin(), cells.end(),
                        [&](Index j) { return j != model.sheet().response; });
  const double score = model.noise(odd[0]).score(row.value(odd[0]), row.forecast(odd[0], {}));
  return {cells, length(odd), score};
}

}  // namespace svrtrim
