#include "core/explain/recurrence.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "core/simd/functions.h"

namespace svrtrim {
namespace {

constexpr double kLeastWeighedChance = 1e-4;
constexpr int kRecurrencePasses = 8;

// Within a pass, `weight` is for a time the number of rows that the hypothesis counts as.
struct Weighed {
  double likelihood;  // Over the prior times the likelihood of the row's best hypothesis.
  double rate;
  double weight;
  int row;
  int variable;
  int kind;
  int cause;
};

struct CellTotals {
  double wrong = 0;
  double likelihood = 0;
  double unknown = 0;
};

// The variable, partner and cause as one number, and the variant.
using SlipKind = std::pair<std::int64_t, double>;

struct SlipKindHash {
  std::size_t operator()(const SlipKind& kind) const {
    return std::hash<double>()(kind.second) + static_cast<std::size_t>(kind.first);
  }
};

Index code_limit(const int* codes, Index count) {
  const auto [least, most] = std::minmax_element(codes, codes + count);
  if (*least < 0) throw std::invalid_argument("A code is negative.");
  return Index{*most} + 1;
}

// Those that some rate could make likely, and their `positions`.
std::vector<Weighed> worth_weighing(const RowHypotheses& all, double rows, Rows& positions) {
  Array best = Array::Constant(code_limit(all.row, all.count), -kInfinity);
  Flags flagged = Flags::Constant(best.size(), false);
  Array logs = log_of(Eigen::Map<const Array>(all.rate, all.count));
  for (Index h = 0; h < all.count; ++h) {
    if (all.rate[h] > 0) {
      best[all.row[h]] = std::max(best[all.row[h]], all.log_likelihood[h] + logs[h]);
    }
    flagged[all.row[h]] = true;
  }
  for (Index h = 0; h < all.count; ++h) {
    logs[h] = std::min(all.log_likelihood[h] - best[all.row[h]], 600.0);
  }
  const Array likelihoods = exp_of(std::move(logs));
  const double most_recurring = as_real(flagged.count()) / rows;
  positions = rows_where(all.count, [&](Index h) {
    return likelihoods[h] * (all.rate[h] + most_recurring) > kLeastWeighedChance ||
           all.cause[h] == RowHypotheses::kNone;
  });
  const Index partners = code_limit(all.partner, all.count);
  const Index causes = code_limit(all.cause, all.count);
  std::unordered_map<SlipKind, int, SlipKindHash> kinds;
  std::vector<Weighed> kept;
  kept.reserve(positions.size());
  for (const Index h : positions) {
    const SlipKind key((all.variable[h] * partners + all.partner[h]) * causes + all.cause[h],
                       all.variant[h]);
    const int kind = kinds.try_emplace(key, static_cast<int>(kinds.size())).first->second;
    kept.push_back({likelihoods[h], all.rate[h], likelihoods[h] * all.rate[h], all.row[h],
                    all.variable[h], kind, all.cause[h]});
  }
  return kept;
}

// How many rows an error that is like others counts as, towards the rate of its kind.
double counted(const Weighed& h, const CellTotals& cell) {
  if (h.cause == RowHypotheses::kOffset) return cell.unknown;
  // An error has its size whatever its cause. It counts for less only if a slip fits more closely.
  return cell.wrong * std::min(1.0, h.likelihood / (cell.likelihood / (cell.wrong + 1e-300)));
}

}  // namespace

Likely weigh_with_recurrence(const RowHypotheses& all, double rows, double coincidences,
                             const Runtime& runtime) {
  if (all.count == 0) return {};
  Rows positions;
  std::vector<Weighed> found = worth_weighing(all, rows, positions);
  const auto like_others = [](const Weighed& h) {
    return h.cause == RowHypotheses::kSize || h.cause == RowHypotheses::kOffset;
  };
  const Rows others = rows_where(length(found), [&](Index k) { return like_others(found[k]); });
  const Index variables = code_limit(all.variable, all.count);
  Array totals = Array::Zero(code_limit(all.row, all.count));
  std::vector<CellTotals> cells(totals.size() * variables);
  const auto cell_of = [&](const Weighed& h) -> CellTotals& {
    return cells[h.row * variables + h.variable];
  };
  int kinds = 0;
  for (const Weighed& h : found) {
    totals[h.row] += h.weight;
    kinds = std::max(kinds, h.kind + 1);
  }
  for (int pass = 1; pass < kRecurrencePasses; ++pass) {
    runtime.poll();
    std::fill(cells.begin(), cells.end(), CellTotals());
    Array alike = Array::Zero(kinds);
    for (Weighed& h : found) {
      h.weight /= totals[h.row];
      CellTotals& cell = cell_of(h);
      cell.wrong += h.weight;
      cell.likelihood += h.weight * h.likelihood;
      if (h.cause <= RowHypotheses::kUnknown) cell.unknown += h.weight;
      if (!like_others(h)) alike[h.kind] += h.weight;
    }
    for (const Index k : others) {
      found[k].weight = counted(found[k], cell_of(found[k]));
      alike[found[k].kind] += found[k].weight;
    }
    totals.setZero();
    for (Weighed& h : found) {
      const double count = std::max(alike[h.kind] - h.weight - coincidences, 0.0);
      h.weight = h.likelihood * (h.rate + (h.cause == RowHypotheses::kNone ? 0 : count / rows));
      totals[h.row] += h.weight;
    }
  }
  Array wrong = Array::Zero(totals.size());
  for (const Weighed& h : found) wrong[h.row] += h.cause == RowHypotheses::kNone ? 0 : h.weight;
  const Rows likely = rows_where(length(found), [&](Index k) {
    const Weighed& h = found[k];
    return h.weight > kLeastWeighedChance * wrong[h.row] || h.cause == RowHypotheses::kNone;
  });
  Likely result{likely, Vector(length(likely))};
  for (Index k = 0; k < length(likely); ++k) {
    result.positions[k] = positions[likely[k]];
    result.chances[k] = found[likely[k]].weight / totals[found[likely[k]].row];
  }
  return result;
}

}  // namespace svrtrim
