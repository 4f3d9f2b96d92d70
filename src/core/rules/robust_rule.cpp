#include "core/rules/robust_rule.h"

#include "core/model/response.h"
#include "core/trim/curve_pilot.h"
#include "core/trim/plane_rule.h"

namespace svrtrim {

Verdict RobustRule::learn(const Table& table, const Vector& weights, const Runtime& runtime) {
  const ResponseScale scale(table.y(), weights, model_.intercept, runtime);
  const Vector y = scale.standardise(table.y());
  Judgement judgement =
      model_.linear() ? judge_plane(table.x, y, weights, model_.intercept, scale.rounding(),
                                    spec_.level, runtime)
                      : judge_curve({table.x, y, tempered_weights(weights, 1), model_.intercept},
                                    choose_rule_curve(table.x, y, weights, model_, runtime), 250,
                                    spec_.level, runtime);
  Verdict verdict(y.size(), judgement.too_few_rows ? Finding::kTooFewRows : Finding::kGood);
  const Noise& noise = judgement.noise;
  const Reference& reference = noise.reference;
  verdict.scores = judgement.scores;
  verdict.p_values = verdict.scores.unaryExpr([&](double z) { return reference.p_value(z); });
  for (Index i = 0; i < y.size(); ++i) {
    if (judgement.discoveries.flagged[i]) verdict.findings[i] = Finding::kOutlier;
  }
  const auto& cutoffs = judgement.discoveries.cutoffs;
  Vector knots = noise.spread.knots;
  if (noise.spread.along == Spread::kAlongFitted)
    knots = scale.centre + scale.spread * knots.array();
  learnt_.set("cutoffs", Eigen::Vector2d(-cutoffs[0], cutoffs[1]));
  learnt_.set("scale", noise.scale * scale.spread);
  learnt_.set("along", as_real(noise.spread.along + 1));
  learnt_.set("knots", knots);
  learnt_.set("log_scales", noise.spread.log_scales);
  learnt_.set("df", reference.df);
  learnt_.set("tail_mass", Eigen::Vector2d(reference.tails[0].mass, reference.tails[1].mass));
  learnt_.set("tail_decay", Eigen::Vector2d(reference.tails[0].decay, reference.tails[1].decay));
  learnt_.set("heavy", reference.heavy);
  learnt_.set("skewed", reference.skewed);
  learnt_.set("exact", noise.exact);
  learnt_.set("tied", noise.tied);
  return verdict;
}

// The fit's own error is known only to the host, which has made the scores' numerators.
Verdict RobustRule::judge(const Table& table, const MatrixView& fitted,
                          const Runtime& /*runtime*/) const {
  Verdict verdict(table.rows());
  verdict.scores = (table.y() - fitted.col(0)) / learnt_.number("scale");
  return verdict;
}

}  // namespace svrtrim
