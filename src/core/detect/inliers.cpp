#include "core/detect/inliers.h"

#include <cmath>

#include "core/learn/held_out.h"
#include "core/profile/gaps.h"
#include "core/simd/functions.h"

namespace svrtrim {
namespace {

// Refits the inliers, and shows the spread each row's held-out residual. Returns its change.
double refit_inliers(const InlierSearch& search, Inliers& state) {
  const Array log_scales = state.spread.log_scales();
  const Array inside = state.rows.cast<double>();
  const double typical = (inside * log_scales).sum() / inside.sum();
  state.typical_scale = std::exp(typical);
  const Array precisions = exp_of(2 * (typical - log_scales));
  search.learner.refit(inside * precisions, state.fit);
  const HeldOut held_out(state.fit, inside * precisions, precisions);
  // A far row lacks support because of its predictors, not its level, and its variance says so.
  const Flags distant = held_out.unsupported && !state.rows &&
                        (search.far || Flags::Constant(inside.size(), search.learner.penalised()));
  state.unsupported = held_out.unsupported && !distant;
  return state.spread.update(
      held_out.residuals,
      distant.select(state.fit.variance, held_out.variances) * std::pow(state.typical_scale, 2),
      state.rows && !held_out.unsupported, search.table.y() - state.fit.residual);
}

}  // namespace

Inliers find_inliers(const InlierSearch& search) {
  const Accusations charges = accuse(search);
  const Flags accused = charges.glaring || charges.crowd;
  const Vector fitted = search.table.y() - charges.residuals;
  Inliers state{search.learner.at(search.start),
                {search.table, fitted, search.resolution},
                !charges.aside,
                charges.kept,
                charges.glaring || charges.aside};
  state.spread.update(charges.residuals, Array::Zero(fitted.size()), state.rows, fitted);
  bool believing = true;
  for (int step = 1;; ++step) {
    const double change = refit_inliers(search, state);
    if (step == kMostSteps) break;
    believing = believing && change > 2 * kSettledScale && 2 * step < kMostSteps;
    if (believing) continue;
    Flags cleared = state.spread.scores().abs() < prior::kAgreement;
    // From a far cluster that is mostly off the fit, one row near it by chance would draw in the
    // rest.
    const Flags cluster = charges.crowd && search.far;
    const double members = as_real(cluster.count());
    if (members > search.few && 2 * as_real((cluster && cleared).count()) < members) {
      cleared = cleared && !cluster;
    }
    const Flags next = !search.absurd && accused.select(cleared, state.spread.inliers());
    const bool settled = has_settled(state.rows, next) && !(change > kSettledScale) &&
                         !(state.unsupported && next && !state.rows).any();
    if (settled || !next.any()) break;
    state.rows = next;
  }
  state.glaring = (charges.glaring || search.absurd) && !state.rows;
  // A crowd that only a wider spread explains is still worth a look.
  const Flags returned = charges.parted && state.rows;
  if (as_real(returned.count()) > search.few) state.crowd.rows = state.crowd.rows || returned;
  // The tails are not learnt from rows beyond a gap. An uneven spread hides some gaps from the
  // residuals, and shows them in the scores.
  Flags parted = state.glaring || (charges.parted && !state.rows);
  const Vector votes = without(search.mass, parted || state.unsupported);
  const Array scores = state.spread.scores().abs();
  const GapTest test = among_scores(search.resolution.step, state.typical_scale);
  parted = parted || (find_gap(scores, votes, test).beyond && !state.rows);
  state.noise = state.spread.model(without(search.mass, parted || state.unsupported));
  return state;
}

}  // namespace svrtrim
