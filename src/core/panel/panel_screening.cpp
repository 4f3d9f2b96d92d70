#include "core/panel/panel_screening.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/data/quantiles.h"

namespace svrtrim {
namespace {

constexpr Index kPilotRows = 5000;
constexpr Index kPilotRowsPerCoefficient = 30;
// A band has between two and three rows for each level.
constexpr Index kFewestRowsPerLevel = 6;
constexpr int kMostSteps = 10;
constexpr int kMostRounds = 3;
constexpr Index kParts = 16;
// In standard errors of all the coefficients together. A step of this size is at the level of the
// loss's own roughness.
constexpr double kSmallStep = 2;
// A coefficient that fewer rows than about one over this hold up is too rough for Newton steps.
constexpr double kRoughLeverage = 0.005;

// The effect at which a row meets one edge of the tube.
struct Kink {
  double at;
  double cost;
  Index row;
};

// The effect at which the cost of the kinks above it is `balance` more than its penalty. Leaves the
// kinks in order about that point, with `cost` cut to the part of each that lies above it if `cut`.
double balance_point(std::vector<Kink>& kinks, double balance, double penalty, bool cut) {
  auto low = kinks.begin();
  auto high = kinks.end();
  double excess = -balance;
  double point = 0;
  for (bool found = false; !found;) {
    if (low == high) {
      point = excess / penalty;
      break;
    }
    const auto middle = low + (high - low) / 2;
    std::nth_element(low, middle, high, [](const Kink& a, const Kink& b) { return a.at < b.at; });
    const double above = std::accumulate(middle + 1, high, excess,
                                         [](double sum, const Kink& k) { return sum + k.cost; });
    const double lack = penalty * middle->at - above;
    if (lack < 0) {
      low = middle + 1;
    } else if (lack > middle->cost) {
      excess = above + middle->cost;
      high = middle;
    } else {
      found = true;
      point = middle->at;
      low = middle;
      if (cut) middle->cost = lack;
    }
  }
  if (cut) std::for_each(kinks.begin(), low, [](Kink& kink) { kink.cost = 0; });
  return point;
}

class PanelScreener {
 public:
  PanelScreener(const PanelProblem& whole, Vector& coefficients, const Runtime& runtime)
      : whole_(whole),
        x_(whole.x),
        problem_(whole.problem),
        runtime_(runtime),
        largest_(x_.factors[largest_factor(x_)]),
        first_(x_.cols() + first_level(x_, largest_factor(x_))),
        groups_(largest_, positive_rows(problem_.cost)),
        coefficients_(coefficients),
        dual_(long_vector(x_.rows)) {}

  // Fits a sample, and returns the size of its residuals.
  double pilot(Index size, const Limits& limits) {
    Rows rows = sample_levels(largest_, groups_.rows, size);
    // The reference level alone tells the intercept from the effects.
    for (Index i = 0; i < std::min<Index>(groups_.size(0), 50); ++i) rows.push_back(i);
    const ColumnsCopy sample(x_, rows);
    const Problem part = problem_.subset(rows);
    Limits rough = limits;
    rough.tolerance = 1;
    solve_panel_rows({sample, part, whole_.penalty, whole_.level_penalty, part.cost.sum()},
                     coefficients_, rough, runtime_);
    return quantile((part.y - panel_product(sample, coefficients_)).cwiseAbs(), 0.5) /
           kNormalQuartile;
  }

  // Takes Newton steps, and returns how far each row's fitted value may yet move within its level.
  std::optional<Vector> approach(double noise) {
    // The loss's curvature is the density of the residuals at its two edges.
    const Vector weights = long_vector(problem_.cost * (0.7 / noise));
    PanelSystem system(x_, runtime_);
    if (!system.factor(weights, whole_.penalty,
                       Vector::Constant(x_.levels(), whole_.level_penalty))) {
      return std::nullopt;
    }
    const double unit = noise * std::sqrt(weights.mean());
    Vector gradient = settle_levels();
    double length = 1;
    double size = kInfinity;
    for (int step = 0; step < kMostSteps && size > kSmallStep * unit; ++step) {
      runtime_.report(0.3 + 0.04 * step);
      const Vector direction = system.solve(gradient);
      const double fall = direction.dot(gradient);
      coefficients_ += length * direction;
      gradient = settle_levels();
      // The secant's estimate of the curvature along that step serves for the next.
      const double share = 1 - direction.dot(gradient) / fall;
      size = length * std::sqrt(std::max(fall, 0.0));
      length *= share > 0.25 ? 1 / share : 4;
      size = std::min(size, length * std::sqrt(std::abs(gradient.dot(system.solve(gradient)))));
    }
    if (!coefficients_.allFinite()) return std::nullopt;
    Vector reach = system.variances();
    const auto own = system.levels().diagonal().segment(first_ - x_.cols(), largest_.levels);
    for (Index i = 0; i < x_.rows; ++i) {
      const double shared = std::max(reach[i] - 1 / own[largest_.level(i)], 0.0);
      const bool rough = shared * weights[i] > kRoughLeverage;
      reach[i] = std::sqrt(shared) * std::max(size, unit) * (rough ? 10 : 1);
    }
    return reach;
  }

  // Solves the band that `reach` gives, and returns whether the rows outside it bear that out.
  bool solve_band(const Rows& band, const Limits& limits, DualSolution& solution) {
    for (const Index i : band) dual_[i] = 0;
    const ColumnsCopy near(x_, band);
    const Problem part = problem_.subset(band);
    const PanelProblem folded{near,
                              part,
                              whole_.penalty,
                              whole_.level_penalty,
                              whole_.total_cost,
                              panel_sums(x_, dual_),
                              dual_.dot(problem_.y) - problem_.loss.epsilon * dual_.lpNorm<1>()};
    Vector next = coefficients_;
    const DualSolution found = solve_panel_rows(folded, next, limits, runtime_);
    solution.iterations += found.iterations;
    solution.certificate = found.certificate;
    const bool capped = found.iterations >= limits.max_iterations;
    if (!capped && !(found.certificate.relative_gap() <= limits.tolerance)) return false;
    coefficients_ = next;
    const Vector fitted = panel_product(x_, coefficients_);
    double crossing = 0;
    for (Index i = 0, k = 0; i < x_.rows; ++i) {
      if (k < length(band) && band[k] == i) {
        dual_[i] = found.dual[k++];
      } else {
        crossing += problem_.row_gap(i, problem_.y[i] - fitted[i], dual_[i]);
      }
    }
    solution.certificate.objective += crossing;
    solution.certificate.gap += crossing;
    solution.dual = dual_;
    return capped || crossing <= 1e-3 * limits.tolerance * solution.certificate.objective;
  }

  // The rows that could meet an edge if each moved by its reach, and its level followed.
  Rows choose_band(const Vector& reach) {
    std::vector<Rows> parts(kParts);
    for_each_level([&](Index part, Index level, std::vector<Kink>& kinks, double cost) {
      const Index start = groups_.starts[level];
      const Index count = groups_.size(level);
      // The loss is often flat between two kinks, and both ends must be in the band.
      const double slack = 0.25 * cost / as_real(count);
      const double drift = reach.segment(start, count).maxCoeff();
      const double low = balance_point(kinks, cost + slack, whole_.level_penalty, false) - drift;
      const double high = balance_point(kinks, cost - slack, whole_.level_penalty, false) + drift;
      for (Index i = start; i < start + count; ++i) {
        const auto near = [&](double at) { return at >= low - reach[i] && at <= high + reach[i]; };
        const double epsilon = problem_.loss.epsilon;
        if (is_held(level) || near(residuals_[i] - epsilon) || near(residuals_[i] + epsilon)) {
          parts[part].push_back(i);
        }
        dual_[i] = problem_.best_dual(i, residuals_[i] - 0.5 * (low + high));
      }
    });
    for (Index part = 1; part < kParts; ++part) {
      parts[0].insert(parts[0].end(), parts[part].begin(), parts[part].end());
    }
    return std::move(parts[0]);
  }

 private:
  bool is_held(Index level) const { return level == 0 && largest_.has_reference; }

  // Calls visit(part, level, kinks, total cost) with `residuals_` set without the level's effect.
  template <typename Visit>
  void for_each_level(Visit visit) {
    Vector others = coefficients_;
    others.segment(first_, largest_.levels).setZero();
    residuals_ = panel_product(x_, others);
    runtime_.parallel(kParts, [&](Index part) {
      std::vector<Kink> kinks;
      const Index end = (part + 1) * largest_.levels / kParts;
      for (Index level = part * largest_.levels / kParts; level < end; ++level) {
        if (level % 256 == 0) runtime_.poll();
        kinks.clear();
        double cost = 0;
        for (Index i = groups_.starts[level]; i < groups_.starts[level + 1]; ++i) {
          residuals_[i] = problem_.y[i] - residuals_[i];
          kinks.push_back({residuals_[i] - problem_.loss.epsilon, problem_.cost[i], i});
          kinks.push_back({residuals_[i] + problem_.loss.epsilon, problem_.cost[i], i});
          cost += problem_.cost[i];
        }
        if (cost > 0) visit(part, level, kinks, cost);
      }
    });
  }

  // Puts each effect of the largest factor at its optimum, and returns the downhill gradient.
  Vector settle_levels() {
    for_each_level([&](Index, Index level, std::vector<Kink>& kinks, double cost) {
      const Index start = groups_.starts[level];
      const Index count = groups_.size(level);
      if (is_held(level)) {
        coefficients_[first_] = 0;
        for (Index i = start; i < start + count; ++i)
          dual_[i] = problem_.best_dual(i, residuals_[i]);
        return;
      }
      coefficients_[first_ + level] = balance_point(kinks, cost, whole_.level_penalty, true);
      dual_.segment(start, count) = -problem_.cost.segment(start, count);
      for (const Kink& kink : kinks) dual_[kink.row] += kink.cost;
    });
    coefficients_.tail(x_.levels()).array() *= free_levels(x_).array();
    Vector gradient = panel_sums(x_, dual_) - whole_.resistance(coefficients_);
    gradient.tail(x_.levels()).array() *= free_levels(x_).array();
    return gradient;
  }

  const PanelProblem& whole_;
  const Columns& x_;
  const Problem& problem_;
  const Runtime& runtime_;
  CodedFactor largest_;
  Index first_;  // The position of its first effect among the coefficients.
  Grouping groups_;
  Vector& coefficients_;
  Vector dual_;
  Vector residuals_;
};

}  // namespace

std::optional<DualSolution> screen_panel(const PanelProblem& whole, Vector& coefficients,
                                         const Limits& limits, const Runtime& runtime) {
  const Columns& x = whole.x;
  const Index levels = x.factors[largest_factor(x)].levels;
  const Index pilot_rows =
      std::max(kPilotRows, kPilotRowsPerCoefficient * (x.cols() + x.levels() - levels));
  if (!limits.screen || whole.problem.loss.softness > 0 || !few_other_levels(x) ||
      x.rows < std::max(4 * pilot_rows, kFewestRowsPerLevel * levels)) {
    return std::nullopt;
  }
  PanelScreener screener(whole, coefficients, runtime);
  const double noise = screener.pilot(pilot_rows, limits);
  if (!(noise > 1e-9)) return std::nullopt;
  std::optional<Vector> reach = screener.approach(noise);
  DualSolution solution;
  for (int round = 0; reach && round < kMostRounds; ++round, *reach *= 3) {
    const Rows band = screener.choose_band(*reach);
    if (3 * length(band) > 2 * x.rows) break;
    runtime.report(0.7);
    if (screener.solve_band(band, limits, solution)) return solution;
  }
  return std::nullopt;
}

}  // namespace svrtrim
