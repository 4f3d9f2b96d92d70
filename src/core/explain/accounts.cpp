#include "core/explain/accounts.h"

#include <set>

#include "core/explain/suspect_cells.h"

namespace svrtrim {
namespace {

// The search needs only a rough idea of how many rows have a slip.
constexpr double kRoughRate = 0.01;
constexpr double kLogFurtherCode = -2;
constexpr Index kBeamWidth = 3;
constexpr Index kMostAccounts = 16;
constexpr double kNegligibleLogOdds = -14;
// A value that is restored to one so unlikely has not been mended.
constexpr double kLeastFit = 1e-3;

// Before any slip has been seen, a regression's response is as suspect as all of its predictors.
double column_share(const Sheet& sheet, Index j) {
  const Index alike = length(rows_where(sheet.cols(), [&](Index k) {
    return k != sheet.fitted && k != sheet.response && sheet.is_number(k) == sheet.is_number(j);
  }));
  if (sheet.response == kNoColumn || !sheet.is_number(j)) return 1 / as_real(alike);
  return j == sheet.response ? 0.5 : 0.5 / as_real(alike);
}

void add_labels(RowCheck& row, Index j, std::vector<Slip>& slips) {
  const Sheet& sheet = row.model().sheet();
  const Index levels = sheet.columns[j].levels;
  for (Index level = 0; level < levels; ++level) {
    if (as_real(level) == row.recorded(j)) continue;
    const double share = column_share(sheet, j) / as_real(levels - 1);
    slips.push_back({Cause::kLabel, j, kNoColumn, 0, share, as_real(level)});
  }
}

void add_number_slips(RowCheck& row, Index j, const Predictive& forecast,
                      std::vector<Slip>& slips) {
  const Sheet& sheet = row.model().sheet();
  const ColumnNoise& noise = row.model().noise(j);
  const Marginal& margin = noise.margin();
  const double value = row.recorded(j);
  const double own = row.own(j);
  const double share = column_share(sheet, j);
  slips.push_back({Cause::kUnknown, j, kNoColumn, 0, share});
  if (contains(sheet.dates, j)) return;
  const auto [low, high] = margin.range(own);
  const double z = noise.scale()(value);
  if (looks_like_code(value) && (z < low || z > high)) {
    const auto variant = static_cast<int>(std::fmod(value, 1e9));
    slips.push_back({Cause::kCode, j, kNoColumn, variant, share * code_share(value)});
  }
  for (const Undoing& undoing : undoings(value, margin.digits())) {
    if (noise.rarity(undoing.value, forecast, own) < kLeastFit) continue;
    const double blurred =
        noise.scale().slope(undoing.value) * undoing.slope * margin.digits().width(value, own);
    const double width =
        (1 - undoing.rounded) * margin.width(undoing.value, own) + undoing.rounded * blurred;
    slips.push_back({undoing.cause, j, kNoColumn, undoing.variant, share * undoing.share,
                     undoing.value, std::log(width + 1e-300)});
  }
}

std::vector<Slip> possible_slips(RowCheck& row, const Rows& cells) {
  const SheetModel& model = row.model();
  std::vector<Slip> slips;
  std::vector<std::pair<Index, Predictive>> typed;
  for (const Index j : cells) {
    if (!model.judges(j)) {
      add_labels(row, j, slips);
      continue;
    }
    const Predictive forecast = row.forecast(j, cells);
    add_number_slips(row, j, forecast, slips);
    if (!contains(model.sheet().dates, j)) typed.emplace_back(j, forecast);
  }
  const double numbers =
      as_real(length(rows_where(model.sheet().cols(), [&](Index j) { return model.judges(j); })));
  for (const auto& [j, at_j] : typed) {
    for (const auto& [k, at_k] : typed) {
      if (k <= j || row.recorded(j) == row.recorded(k)) continue;
      if (model.noise(j).rarity(row.recorded(k), at_j, row.own(j)) < kLeastFit / 100) continue;
      if (model.noise(k).rarity(row.recorded(j), at_k, row.own(k)) < kLeastFit / 100) continue;
      const double log_width =
          log_width_of(row, j, row.recorded(k)) + log_width_of(row, k, row.recorded(j));
      slips.push_back(
          {Cause::kSwap, j, k, 0, 2 / (numbers * (numbers - 1)), row.recorded(k), log_width});
    }
  }
  return slips;
}

// Of a cell's present value. If it was `restored`, the slip has its width.
double log_chance(const RowCheck& row, Index j, const Predictive& forecast, bool restored) {
  const ColumnNoise& noise = row.model().noise(j);
  const double log_width = log_width_of(row, j, row.value(j));
  const double smooth = noise.log_density(row.value(j), forecast, row.own(j)) + log_width;
  const double shared =
      noise.replicate_share(row.value(j), forecast, row.learnt_from() && !restored);
  return std::max(smooth, std::log(shared / 2)) - (restored ? log_width : 0);
}

// The chance of the suspect cells given the rest of the row: each in turn, given those before it.
// So no account is judged by a guess that rests on a value which it holds to be wrong.
double log_likelihood(const Doubt& doubt, const Hypothesis& account, const Rows& cells,
                      RowCheck& row) {
  const SheetModel& model = row.model();
  const Rows unknown = apply(doubt, account, row);
  double total = 0;
  Rows hidden = cells;
  for (const Index j : cells) {
    if (contains(unknown, j)) continue;
    if (model.judges(j)) {
      const auto touches = [&](int k) { return doubt.slips[k].touches(j); };
      const bool restored = std::any_of(account.slips.begin(), account.slips.end(), touches);
      total += log_chance(row, j, row.forecast(j, hidden), restored);
    } else {
      total += std::log(row.label_chance(j, hidden));
    }
    hidden.erase(std::find(hidden.begin(), hidden.end(), j));
  }
  for (const int k : account.slips) {
    const Slip& slip = doubt.slips[k];
    total += slip.log_width;
    if (slip.cause != Cause::kUnknown) continue;
    const Index j = slip.column;
    total +=
        model.noise(j).log_chance_if_wrong(row.recorded(j), row.forecast(j, unknown), row.own(j));
  }
  return total;
}

// Until the rates are learnt, an account's `chance` holds its rough log odds.
void keep_best(std::vector<Hypothesis>& accounts, Index count) {
  std::stable_sort(accounts.begin(), accounts.end(),
                   [](const Hypothesis& a, const Hypothesis& b) { return a.chance > b.chance; });
  if (length(accounts) > count) accounts.resize(count);
}

// The accounts with one more slip than these, in cells of its own.
std::vector<Hypothesis> extensions(const Doubt& doubt, const std::vector<Hypothesis>& accounts) {
  std::set<std::vector<int>> sets;
  for (const Hypothesis& account : accounts) {
    for (int k = 0; k < length(doubt.slips); ++k) {
      const Slip& slip = doubt.slips[k];
      const auto clashes = [&](int other) {
        return doubt.slips[other].touches(slip.column) ||
               (slip.partner != kNoColumn && doubt.slips[other].touches(slip.partner));
      };
      if (std::any_of(account.slips.begin(), account.slips.end(), clashes)) continue;
      std::vector<int> slips = account.slips;
      slips.insert(std::upper_bound(slips.begin(), slips.end(), k), k);
      sets.insert(slips);
    }
  }
  std::vector<Hypothesis> longer;
  longer.reserve(sets.size());
  for (const std::vector<int>& slips : sets) longer.push_back({slips});
  return longer;
}

// Long tables keep many doubts.
void drop_unused_slips(Doubt& doubt) {
  std::vector<Slip> used;
  std::vector<int> places(doubt.slips.size(), -1);
  for (Hypothesis& account : doubt.accounts) {
    for (int& k : account.slips) {
      if (places[k] < 0) {
        places[k] = static_cast<int>(used.size());
        used.push_back(doubt.slips[k]);
      }
      k = places[k];
    }
  }
  used.shrink_to_fit();
  doubt.slips = std::move(used);
}

}  // namespace

double usual_share(Cause cause) {
  constexpr std::array<double, kSlipKinds> kShares = {0.35, 0.2, 0.1, 0.06, 0.04, 0.05, 0.1, 0.1};
  return kShares[static_cast<std::size_t>(cause)];
}

double log_prior(const Doubt& doubt, const Hypothesis& account,
                 const std::vector<double>& log_rates) {
  double total = 0;
  double commonest_code = -kInfinity;
  for (const int k : account.slips) {
    const bool code = doubt.slips[k].cause == Cause::kCode;
    total += code ? std::max(log_rates[k], kLogFurtherCode) : log_rates[k];
    if (code) commonest_code = std::max(commonest_code, log_rates[k]);
  }
  return commonest_code > -kInfinity ? total + std::min(commonest_code - kLogFurtherCode, 0.0)
                                     : total;
}

Rows apply(const Doubt& doubt, const Hypothesis& account, RowCheck& row) {
  std::vector<std::pair<Index, double>> changes;
  Rows unknown;
  for (const int k : account.slips) {
    const Slip& slip = doubt.slips[k];
    if (!slip.restores()) unknown.push_back(slip.column);
    if (slip.restores()) changes.emplace_back(slip.column, slip.restored);
    if (slip.partner != kNoColumn) changes.emplace_back(slip.partner, row.recorded(slip.column));
  }
  row.change(changes);
  return unknown;
}

Doubt examine(RowCheck& row, bool flagged) {
  Doubt doubt;
  doubt.row = row.row();
  const SuspectCells suspects = suspect_cells(row, flagged);
  if (suspects.odd == 0) return doubt;
  doubt.score = suspects.score;
  doubt.slips = possible_slips(row, suspects.cells);
  std::vector<double> log_rates;
  log_rates.reserve(doubt.slips.size());
  for (const Slip& slip : doubt.slips)
    log_rates.push_back(std::log(kRoughRate * usual_share(slip.cause) * slip.share));
  Hypothesis right;
  right.chance = right.log_likelihood = log_likelihood(doubt, right, suspects.cells, row);
  std::vector<Hypothesis> found;
  std::vector<Hypothesis> beam = {right};
  for (Index size = 1; size <= suspects.odd; ++size) {
    beam = extensions(doubt, beam);
    for (Hypothesis& account : beam) {
      account.log_likelihood = log_likelihood(doubt, account, suspects.cells, row);
      account.chance = account.log_likelihood + log_prior(doubt, account, log_rates);
    }
    found.insert(found.end(), beam.begin(), beam.end());
    keep_best(beam, kBeamWidth);
  }
  keep_best(found, kMostAccounts);
  const double best = flagged ? found[0].chance : std::max(found[0].chance, right.chance);
  while (!found.empty() && found.back().chance < best + kNegligibleLogOdds) found.pop_back();
  if (found.empty()) return doubt;
  doubt.accounts.reserve(found.size() + 1);
  doubt.accounts.push_back(right);
  doubt.accounts.insert(doubt.accounts.end(), found.begin(), found.end());
  drop_unused_slips(doubt);
  return doubt;
}

}  // namespace svrtrim
