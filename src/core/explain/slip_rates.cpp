#include "core/explain/slip_rates.h"

#include <map>
#include <tuple>

namespace svrtrim {
namespace {

constexpr int kSteps = 20;
// Slips recur: in one column, by one factor. After so many of a cause, where they fell counts as
// much as the prior shares do.
constexpr double kConcentration = 10;
// Fewer alike than this count for little.
constexpr double kCoincidences = 4;

// Expected numbers of slips: first by cause, and then by cause, columns and variant.
class Tally {
 public:
  explicit Tally(const std::vector<Doubt>& doubts) {
    std::map<std::tuple<Cause, Index, Index, int>, Index> places;
    for (const Doubt& doubt : doubts) {
      first_.push_back(length(places_));
      for (const Slip& slip : doubt.slips) {
        const auto key = std::make_tuple(slip.cause, slip.column, slip.partner, slip.variant);
        places_.push_back(places.emplace(key, kSlipKinds + length(places)).first->second);
      }
    }
    counts = Vector::Zero(kSlipKinds + length(places));
  }

  Index place(Index doubt, Index slip) const { return places_[first_[doubt] + slip]; }

  void add(const Doubt& doubt, Index position, double sign, Vector& to) const {
    for (const Hypothesis& account : doubt.accounts) {
      for (const int k : account.slips) {
        to[static_cast<Index>(doubt.slips[k].cause)] += sign * account.chance;
        to[place(position, k)] += sign * account.chance;
      }
    }
  }

  Vector counts;

 private:
  Rows first_;
  Rows places_;
};

void weigh(Doubt& doubt, const std::vector<double>& log_rates) {
  double most = -kInfinity;
  for (Hypothesis& account : doubt.accounts) {
    account.chance = account.log_likelihood + log_prior(doubt, account, log_rates);
    most = std::max(most, account.chance);
  }
  double total = 0;
  for (Hypothesis& account : doubt.accounts)
    total += account.chance = std::exp(account.chance - most);
  for (Hypothesis& account : doubt.accounts) account.chance /= total;
}

}  // namespace

void weigh_accounts(std::vector<Doubt>& doubts, double rows, double expected, bool known_odd) {
  Tally tally(doubts);
  std::vector<double> log_rates;
  for (int step = 0; step < kSteps; ++step) {
    Vector next = Vector::Zero(tally.counts.size());
    for (Index d = 0; d < length(doubts); ++d) {
      Doubt& doubt = doubts[d];
      if (step > 0) tally.add(doubt, d, -1, tally.counts);
      log_rates.clear();
      for (Index k = 0; k < length(doubt.slips); ++k) {
        const Slip& slip = doubt.slips[k];
        const double of_cause = std::max(tally.counts[static_cast<Index>(slip.cause)], 0.0);
        const double alike = std::max(tally.counts[tally.place(d, k)], 0.0);
        const double recurring = alike * alike / (alike + kCoincidences);
        const double share =
            slip.cause == Cause::kUnknown && !known_odd
                ? slip.share
                : (recurring + kConcentration * slip.share) / (of_cause + kConcentration);
        log_rates.push_back(
            std::log((of_cause + expected * usual_share(slip.cause)) / rows * share));
      }
      if (step > 0) tally.add(doubt, d, 1, tally.counts);
      weigh(doubt, log_rates);
      tally.add(doubt, d, 1, next);
    }
    tally.counts = next;
  }
}

}  // namespace svrtrim
