// The events of a series that its calendar explains.
#include <algorithm>

#include "core/detect/series_search.h"
#include "core/learn/seasons.h"
#include "core/learn/sequence_priors.h"

namespace svrtrim {
namespace {

bool has_near(const std::vector<double>& sorted, double value, double slack) {
  const auto next = std::lower_bound(sorted.begin(), sorted.end(), value - slack);
  return next != sorted.end() && *next <= value + slack;
}

}  // namespace

void SeriesSearch::spare_holidays(std::vector<Event>& events) const {
  const auto week = std::find_if(model_.periods.begin(), model_.periods.end(),
                                 [](Index period) { return period % 7 == 0; });
  if (week == model_.periods.end()) return;
  const Index day = *week / 7;
  const Seasons seasons(series_.time, model_.level.interval);
  for (Event& event : events) {
    if (event.finding != Finding::kOutlier || event.last - event.first >= 4 * day) continue;
    const Index i = (event.first + event.last) / 2;
    const double value = known_[i] + all_[i];
    const double usual = known_[i] + (before_.mean[event.first] + after_.mean[event.last]) / 2;
    for (Index days = -6; days <= 6; ++days) {
      const Index other = seasons.row_at(i, days * day);
      if (other < 0 || std::isnan(r_[other]) || (other >= event.first && other <= event.last))
        continue;
      if ((known_[other] + r_[other] - usual) / (value - usual) > sequence_prior::kHolidayReach) {
        event.finding = Finding::kLikeAnotherDay;
      }
    }
  }
}

void SeriesSearch::spare_late_seasons(std::vector<Event>& events) const {
  if (model_.periods.empty()) return;
  const Index period = *std::min_element(model_.periods.begin(), model_.periods.end());
  std::vector<double> starts;
  starts.reserve(events.size());
  for (const Event& event : events)
    starts.push_back(series_.time[event.first] / model_.level.interval);
  std::sort(starts.begin(), starts.end());
  const auto recurs = [&](Index first, Index cycles) {
    const double due = series_.time[first] / model_.level.interval + as_real(cycles * period);
    return has_near(starts, due, as_real(period) / 12);
  };
  for (Event& event : events) {
    const Index first = event.first;
    const Index last = event.last;
    if (event.finding != Finding::kOutlier || first == 0 || last + 1 == r_.size()) continue;
    if (4 * (last - first) > period || !(recurs(first, -1) || recurs(first, 1))) continue;
    const auto seasons_own = [&](Index inside, Index outside) {
      const double step = r_[inside] - r_[outside];
      return std::abs(step + known_[inside] - known_[outside]) < std::abs(step) / 4;
    };
    if (seasons_own(first, first - 1) || seasons_own(last, last + 1)) {
      event.finding = Finding::kLikeAnotherDay;
    }
  }
}

void SeriesSearch::spare_anniversaries(std::vector<Event>& events) const {
  const double day = model_.level.interval;
  if (day != 1 && std::abs(day / 86400 - 1) > 0.01) return;
  std::vector<double> rises;
  std::vector<double> falls;
  const auto peers_of = [&](const Event& event) -> std::vector<double>& {
    return r_[event.first] > before_.mean[event.first] ? rises : falls;
  };
  for (const Event& event : events) peers_of(event).push_back(series_.time[event.first] / day);
  std::sort(rises.begin(), rises.end());
  std::sort(falls.begin(), falls.end());
  for (Event& event : events) {
    const std::vector<double>& peers = peers_of(event);
    for (const double cycle : {365.25 / 12, 365.25}) {
      // Months differ in length.
      const double slack = cycle < 365 ? 2.5 : 1;
      int matches = 0;
      for (const double cycles : {-2, -1, 1, 2}) {
        const double due = series_.time[event.first] / day + cycles * cycle;
        matches += static_cast<int>(has_near(peers, due, slack));
      }
      // The more events there are, the more of them match by chance.
      const double chance = 2 * slack * as_real(length(peers)) / as_real(r_.size());
      if (matches >= 2 && chance < 0.2 && event.finding == Finding::kOutlier) {
        event.finding = Finding::kLikeAnotherDay;
      }
    }
  }
}

}  // namespace svrtrim
