#include "core/explain/hypotheses.h"

#include <set>

#include "core/explain/suspect_cells.h"

namespace svrtrim {
namespace {

double column_share(const Sheet& sheet, Index j) {
  const auto alike = [&](Index k) { return sheet.is_number(k) == sheet.is_number(j); };
  return 1 / as_real(length(rows_where(sheet.cols(), alike)));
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

void add_number_slips(RowCheck& row, Index j, const Predictive& at, std::vector<Slip>& slips) {
  const Sheet& sheet = row.model().sheet();
  const ColumnNoise& noise = row.model().noise(j);
  const Marginal& marginal = noise.marginal();
  const double value = row.recorded(j);
  const double own = row.own(j);
  const double share = column_share(sheet, j);
  slips.push_back({Cause::kUnknown, j, kNoColumn, 0, share});
  if (contains(sheet.dates, j)) return;
  const auto [low, high] = marginal.range(own);
  const double z = noise.scale()(value);
  if (code_share(value) > 0 && (z < low || z > high)) {
    const auto variant = static_cast<int>(std::fmod(value, 1e9));
    slips.push_back({Cause::kCode, j, kNoColumn, variant, share * code_share(value)});
  }
  for (const Undoing& undoing : undoings(value, marginal.digits())) {
    if (!could_be(row, j, undoing.value, at)) continue;
    const double rounded =
        noise.scale().slope(undoing.value) * undoing.slope * marginal.digits().width(value, own);
    const double width =
        (1 - undoing.rounded) * marginal.width(undoing.value, own) + undoing.rounded * rounded;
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
    const Predictive at = row.predictive(j, cells);
    add_number_slips(row, j, at, slips);
    if (!contains(model.sheet().dates, j)) typed.emplace_back(j, at);
  }
  const double numbers =
      as_real(length(rows_where(model.sheet().cols(), [&](Index j) { return model.judges(j); })));
  for (const auto& [j, at_j] : typed) {
    for (const auto& [k, at_k] : typed) {
      if (k <= j || row.recorded(j) == row.recorded(k)) continue;
      if (!could_be(row, j, row.recorded(k), at_j) || !could_be(row, k, row.recorded(j), at_k))
        continue;
      const double log_width =
          log_width_of(row, j, row.recorded(k)) + log_width_of(row, k, row.recorded(j));
      slips.push_back(
          {Cause::kSwap, j, k, 0, 2 / (numbers * (numbers - 1)), row.recorded(k), log_width});
    }
  }
  return slips;
}

// Of a cell's present value. If it was `restored`, the slip has its width.
double log_chance(const RowCheck& row, Index j, const Predictive& at, bool restored) {
  return row.model().noise(j).log_density(row.value(j), at, row.own(j)) +
         (restored ? 0 : log_width_of(row, j, row.value(j)));
}

// The chance of the suspect cells given the rest of the row: each in turn, given those before it.
// So no hypothesis is judged by a mean that rests on a value which it holds to be wrong.
double log_likelihood(const RowPosterior& posterior, const Hypothesis& hypothesis,
                      const Rows& cells, RowCheck& row) {
  const SheetModel& model = row.model();
  const Rows unknown = apply(posterior, hypothesis, row);
  double total = 0;
  Rows hidden = cells;
  for (const Index j : cells) {
    if (contains(unknown, j)) continue;
    if (model.judges(j)) {
      const auto touches = [&](int k) { return posterior.slips[k].touches(j); };
      const bool restored = std::any_of(hypothesis.slips.begin(), hypothesis.slips.end(), touches);
      total += log_chance(row, j, row.predictive(j, hidden), restored);
    } else {
      total += std::log(row.label_chance(j, hidden));
    }
    hidden.erase(std::find(hidden.begin(), hidden.end(), j));
  }
  for (const int k : hypothesis.slips) {
    const Slip& slip = posterior.slips[k];
    total += slip.log_width;
    if (slip.cause != Cause::kUnknown) continue;
    const Index j = slip.column;
    total +=
        model.noise(j).log_chance_if_wrong(row.recorded(j), row.predictive(j, unknown), row.own(j));
  }
  return total;
}

// Until the rates are learnt, a hypothesis's `chance` holds its rough log odds.
void keep_best(std::vector<Hypothesis>& hypotheses, Index count) {
  std::stable_sort(hypotheses.begin(), hypotheses.end(),
                   [](const Hypothesis& a, const Hypothesis& b) { return a.chance > b.chance; });
  if (length(hypotheses) > count) hypotheses.resize(count);
}

// The hypotheses with one more slip than these, in cells of its own.
std::vector<Hypothesis> extensions(const RowPosterior& posterior,
                                   const std::vector<Hypothesis>& hypotheses) {
  std::set<std::vector<int>> sets;
  for (const Hypothesis& hypothesis : hypotheses) {
    for (int k = 0; k < length(posterior.slips); ++k) {
      const Slip& slip = posterior.slips[k];
      const auto clashes = [&](int other) {
        return posterior.slips[other].touches(slip.column) ||
               (slip.partner != kNoColumn && posterior.slips[other].touches(slip.partner));
      };
      if (std::any_of(hypothesis.slips.begin(), hypothesis.slips.end(), clashes)) continue;
      std::vector<int> slips = hypothesis.slips;
      slips.insert(std::upper_bound(slips.begin(), slips.end(), k), k);
      sets.insert(slips);
    }
  }
  std::vector<Hypothesis> longer;
  longer.reserve(sets.size());
  for (const std::vector<int>& slips : sets) longer.push_back({slips});
  return longer;
}

// Long tables keep many posteriors.
void drop_unused_slips(RowPosterior& posterior) {
  std::vector<Slip> used;
  std::vector<int> places(posterior.slips.size(), -1);
  for (Hypothesis& hypothesis : posterior.hypotheses) {
    for (int& k : hypothesis.slips) {
      if (places[k] < 0) {
        places[k] = static_cast<int>(used.size());
        used.push_back(posterior.slips[k]);
      }
      k = places[k];
    }
  }
  used.shrink_to_fit();
  posterior.slips = std::move(used);
}

}  // namespace

double log_prior(const Hypothesis& hypothesis, const std::vector<double>& log_rates) {
  double total = 0;
  for (const int k : hypothesis.slips) total += log_rates[k];
  return total;
}

Rows apply(const RowPosterior& posterior, const Hypothesis& hypothesis, RowCheck& row) {
  std::vector<std::pair<Index, double>> changes;
  Rows unknown;
  for (const int k : hypothesis.slips) {
    const Slip& slip = posterior.slips[k];
    if (!slip.restores()) unknown.push_back(slip.column);
    if (slip.restores()) changes.emplace_back(slip.column, slip.restored);
    if (slip.partner != kNoColumn) changes.emplace_back(slip.partner, row.recorded(slip.column));
  }
  row.change(changes);
  return unknown;
}

RowPosterior examine(RowCheck& row) {
  RowPosterior posterior;
  posterior.row = row.row();
  const SuspectCells suspects = suspect_cells(row);
  if (suspects.odd == 0) return posterior;
  posterior.score = suspects.score;
  posterior.slips = possible_slips(row, suspects.cells);
  std::vector<double> log_rates;
  log_rates.reserve(posterior.slips.size());
  for (const Slip& slip : posterior.slips)
    log_rates.push_back(std::log(audit_priors::kRoughRate * slip.share / as_real(kSlipKinds)));
  Hypothesis right;
  right.chance = right.log_likelihood = log_likelihood(posterior, right, suspects.cells, row);
  std::vector<Hypothesis> found;
  std::vector<Hypothesis> beam = {right};
  for (Index size = 1; size <= suspects.odd; ++size) {
    beam = extensions(posterior, beam);
    for (Hypothesis& hypothesis : beam) {
      hypothesis.log_likelihood = log_likelihood(posterior, hypothesis, suspects.cells, row);
      hypothesis.chance = hypothesis.log_likelihood + log_prior(hypothesis, log_rates);
    }
    found.insert(found.end(), beam.begin(), beam.end());
    keep_best(beam, kSearchWidth);
  }
  keep_best(found, kSearchWidth * kSearchWidth);
  const double best = std::max(found[0].chance, right.chance);
  while (!found.empty() && found.back().chance < best + std::log(audit_priors::kNegligible))
    found.pop_back();
  if (found.empty()) return posterior;
  posterior.hypotheses.reserve(found.size() + 1);
  posterior.hypotheses.push_back(right);
  posterior.hypotheses.insert(posterior.hypotheses.end(), found.begin(), found.end());
  drop_unused_slips(posterior);
  return posterior;
}

}  // namespace svrtrim
