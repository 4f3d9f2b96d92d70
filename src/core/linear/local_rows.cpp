#include "core/linear/local_rows.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/data/quantiles.h"
#include "core/data/sampling.h"
#include "core/simd/products.h"

namespace svrtrim {
namespace {

// The probe that sets the band's width is sized to hold this many of the band's rows.
constexpr Index kProbeHits = 50;
constexpr Index kLargestProbe = 2500;

}  // namespace

LocalRows::LocalRows(const LinearProblem& whole, const Vector& sensitivity, Index present,
                     Index size, const Runtime& runtime)
    : whole_(whole),
      problem_(whole.problem),
      sensitivity_(sensitivity),
      runtime_(runtime),
      present_(present),
      probe_rows_(sample_rows(problem_.cost, std::min(kLargestProbe, kProbeHits * present / size))),
      probe_(gather(whole.design, probe_rows_, runtime)) {
  state.fitted = long_vector(problem_.rows());
  state.dual = long_vector(problem_.rows());
}

double LocalRows::width_for(const Vector& theta, Index size) const {
  const Vector fitted = product(probe_, theta);
  const Vector distances =
      edge_distances(problem_.subset(probe_rows_), fitted, pick(sensitivity_, probe_rows_));
  return past_ties(quantile(distances, as_real(size) / as_real(present_)), fitted);
}

Screened LocalRows::screen(const Vector& theta, double width) {
  Screen found =
      svrtrim::screen(whole_.design, problem_, theta, sensitivity_, width, state, runtime_);
  const Rows added = add_pinned(found.band);
  found.pull -= cross(gather(whole_.design, added, runtime_), pick(state.dual, added));
  Band band(whole_, std::move(found.band), theta, runtime_);
  band.problem.y -= pick(state.fitted, band.rows);
  band.rest.slope += cross(whole_.basis, found.pull);
  band.rest.constant += found.loss;
  for (Index k = 0; k < band.problem.rows(); ++k) {
    band.rest.constant -= band.problem.row_loss(k, band.problem.y[k]);
  }
  if (problem_.loss.softness > 0) {
    Vector bend = problem_.cost / problem_.loss.softness;
    if (problem_.loss.bounded)
      bend = without(bend, state.dual.array().abs() >= problem_.cost.array());
    for (const Index i : band.rows) bend[i] = 0;
    band.rest.curvature +=
        cross(whole_.basis, product(gram(whole_.design, bend, runtime_), whole_.basis));
  }
  Vector sensitivity = pick(sensitivity_, band.rows);
  return {std::move(band), std::move(sensitivity), found.loss};
}

Outside LocalRows::verify(const Vector& theta, const Band& band, const Vector& dual) {
  Verification found = svrtrim::verify(whole_.design, problem_, theta, band.rows, state, runtime_);
  for (Index k = 0; k < length(band.rows); ++k) state.dual[band.rows[k]] = dual[k];
  crossed_ = std::move(found.crossed);
  return {found.certificate, length(crossed_)};
}

bool LocalRows::pin_crossed() {
  pinned_.insert(pinned_.end(), crossed_.begin(), crossed_.end());
  return true;
}

void LocalRows::pin_most_sensitive(Index count) {
  const double least =
      quantile(pick(sensitivity_, probe_rows_), 1 - as_real(count) / as_real(present_));
  const Rows far = rows_where(sensitivity_.size(), [&](Index i) {
    return sensitivity_[i] > least && problem_.cost[i] > 0;
  });
  pinned_.insert(pinned_.end(), far.begin(), far.end());
}

// Returns the pinned rows that were not in the band already.
Rows LocalRows::add_pinned(Rows& band) {
  std::sort(pinned_.begin(), pinned_.end());
  pinned_.erase(std::unique(pinned_.begin(), pinned_.end()), pinned_.end());
  Rows added;
  std::set_difference(pinned_.begin(), pinned_.end(), band.begin(), band.end(),
                      std::back_inserter(added));
  const auto middle = band.insert(band.end(), added.begin(), added.end());
  std::inplace_merge(band.begin(), middle, band.end());
  return added;
}

}  // namespace svrtrim
