#include "core/explain/slip_rates.h"

#include <map>
#include <tuple>

namespace svrtrim {
namespace {

using audit_priors::kConcentration;

constexpr int kSteps = 20;

// Expected numbers of slips: first by cause, and then by cause, columns and variant.
class Tally {
 public:
  explicit Tally(const std::vector<RowPosterior>& posteriors) {
    std::map<std::tuple<Cause, Index, Index, int>, Index> places;
    for (const RowPosterior& posterior : posteriors) {
      first_.push_back(length(places_));
      for (const Slip& slip : posterior.slips) {
        const auto key = std::make_tuple(slip.cause, slip.column, slip.partner, slip.variant);
        places_.push_back(places.emplace(key, kSlipKinds + length(places)).first->second);
      }
    }
    counts = Vector::Zero(kSlipKinds + length(places));
  }

  Index place(Index posterior, Index slip) const { return places_[first_[posterior] + slip]; }

  void add(const RowPosterior& posterior, Index position, double sign, Vector& to) const {
    for (const Hypothesis& hypothesis : posterior.hypotheses) {
      for (const int k : hypothesis.slips) {
        to[static_cast<Index>(posterior.slips[k].cause)] += sign * hypothesis.chance;
        to[place(position, k)] += sign * hypothesis.chance;
      }
    }
  }

  Vector counts;

 private:
  Rows first_;
  Rows places_;
};

void weigh(RowPosterior& posterior, const std::vector<double>& log_rates) {
  double most = -kInfinity;
  for (Hypothesis& hypothesis : posterior.hypotheses) {
    hypothesis.chance = hypothesis.log_likelihood + log_prior(hypothesis, log_rates);
    most = std::max(most, hypothesis.chance);
  }
  double total = 0;
  for (Hypothesis& hypothesis : posterior.hypotheses)
    total += hypothesis.chance = std::exp(hypothesis.chance - most);
  for (Hypothesis& hypothesis : posterior.hypotheses) hypothesis.chance /= total;
}

}  // namespace

void weigh_hypotheses(std::vector<RowPosterior>& posteriors, double rows, double expected) {
  Tally tally(posteriors);
  std::vector<double> log_rates;
  for (int step = 0; step < kSteps; ++step) {
    Vector next = Vector::Zero(tally.counts.size());
    for (Index d = 0; d < length(posteriors); ++d) {
      RowPosterior& posterior = posteriors[d];
      if (step > 0) tally.add(posterior, d, -1, tally.counts);
      log_rates.clear();
      for (Index k = 0; k < length(posterior.slips); ++k) {
        const Slip& slip = posterior.slips[k];
        const double of_cause = std::max(tally.counts[static_cast<Index>(slip.cause)], 0.0);
        const double alike = std::max(tally.counts[tally.place(d, k)], 0.0);
        const double recurring = alike * alike / (alike + prior::kHandful);
        const double share =
            slip.cause == Cause::kUnknown
                ? slip.share
                : (recurring + kConcentration * slip.share) / (of_cause + kConcentration);
        log_rates.push_back(std::log((of_cause + expected / as_real(kSlipKinds)) / rows * share));
      }
      if (step > 0) tally.add(posterior, d, 1, tally.counts);
      weigh(posterior, log_rates);
      tally.add(posterior, d, 1, next);
    }
    tally.counts = next;
  }
}

}  // namespace svrtrim
