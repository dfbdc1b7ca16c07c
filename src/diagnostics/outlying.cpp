#include "diagnostics/outlying.h"

#include <algorithm>
#include <cmath>

namespace levnet {
namespace {

struct Limits {
  double lowest;
  double highest;

  bool exclude(double value) const { return value < lowest || value > highest; }
};

template <typename Keep>
std::vector<double> sorted_values(const std::vector<double>& values, const Keep& keep) {
  std::vector<double> kept;
  for (const double value : values) {
    if (!std::isnan(value) && keep(value)) {
      kept.push_back(value);
    }
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

std::vector<double> sorted_values(const std::vector<double>& values) {
  return sorted_values(values, [](double /*value*/) { return true; });
}

double quantile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<std::size_t>(std::ceil(share * static_cast<double>(sorted.size()))) -
                1];
}

// The limits of the values that are not apart, and of those that are not far. The scale
// asinh(distance / typical) is linear among the bulk and logarithmic in the tails, so that skewed
// data and dilution series have even gaps on it.
std::pair<Limits, Limits> column_ends(const std::vector<double>& sorted, const GapRules& rules) {
  const double centre = quantile(sorted, 0.5);
  std::vector<double> distances(sorted.size());
  std::transform(sorted.begin(), sorted.end(), distances.begin(),
                 [&](double value) { return std::abs(value - centre); });
  distances = sorted_values(distances, [](double distance) { return distance > 0; });
  if (distances.empty()) {
    return {{centre, centre}, {centre, centre}};
  }
  const double typical =
      (distances[(distances.size() - 1) / 2] + distances[distances.size() / 2]) / 2;
  const auto n = static_cast<std::ptrdiff_t>(sorted.size());
  const auto count = static_cast<double>(n);
  const std::ptrdiff_t most = std::min(
      std::max<std::ptrdiff_t>(std::lround(std::ceil(rules.most_share * count)), 2), (n - 1) / 3);
  const auto stretched = [&](std::ptrdiff_t i) {
    return std::asinh((sorted[i] - centre) / typical);
  };
  const double reach =
      std::max({std::abs(stretched(most)), std::abs(stretched(n - 1 - most)), std::asinh(1.0)});
  const double far_gap = rules.far_gap * std::pow(std::max(rules.few_rows / count, 1.0), 2);
  // Outwards from the bulk, to the last value before a gap.
  const auto last = [&](std::ptrdiff_t step, bool far) {
    std::ptrdiff_t inner = step < 0 ? most : n - 1 - most;
    const double other = sorted[n - 1 - inner];
    for (; inner + step >= 0 && inner + step < n; inner += step) {
      const double gap = std::abs((sorted[inner + step] - sorted[inner]) / (sorted[inner] - other));
      if (std::isfinite(gap) && gap > (far ? far_gap : rules.apart_gap) &&
          (!far || std::abs(stretched(inner + step) - stretched(inner)) >
                       std::max(std::abs(stretched(inner)), reach))) {
        break;
      }
    }
    return sorted[inner];
  };
  return {{last(-1, false), last(1, false)}, {last(-1, true), last(1, true)}};
}

}  // namespace

bool is_code(double value) {
  const double size = std::abs(value);
  if (!(size >= 99)) {
    return false;
  }
  const double shortfall = std::pow(10.0, std::ceil(std::log10(size))) - size;
  return shortfall > 0 && shortfall < 1.001 &&
         std::abs(std::remainder(std::log10(shortfall), 1.0)) < 1e-3;
}

std::vector<Place> place_values(const std::vector<double>& values, const GapRules& rules) {
  std::vector<Place> places(values.size());
  std::vector<double> plain = sorted_values(values, [](double value) { return !is_code(value); });
  if (plain.empty()) {
    plain = sorted_values(values);
  }
  if (plain.empty()) {
    return places;
  }
  const auto [close, near] = column_ends(plain, rules);
  // Nines among long-tailed values are a code only beyond them all.
  const double margin = rules.code_gap * (near.highest - near.lowest);
  const Limits natural = {near.lowest - margin, near.highest + margin};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    const bool nines = is_code(value);
    Place& place = places[i];
    place.code = nines && natural.exclude(value);
    place.apart = place.code || (!nines && close.exclude(value));
    const bool stray_sign = place.apart && value < 0 && close.lowest > 0;
    place.far = place.code || stray_sign || (!nines && near.exclude(value));
    place.above_centre = value > quantile(plain, 0.5);
  }
  return places;
}

std::vector<std::size_t> striking_ends(const std::vector<double>& values, double limit,
                                       std::size_t most, const GapRules* far) {
  std::size_t ends[] = {0, 0};
  for (std::size_t i = 0; i < values.size(); ++i) {
    ends[0] = values[i] < values[ends[0]] || std::isnan(values[ends[0]]) ? i : ends[0];
    ends[1] = values[i] > values[ends[1]] || std::isnan(values[ends[1]]) ? i : ends[1];
  }
  std::vector<std::size_t> rows(std::min(values.size(), most));
  std::vector<double> sample(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rows[k] = k * (values.size() - 1) / std::max<std::size_t>(rows.size() - 1, 1);
    sample[k] = values[rows[k]];
  }
  const std::vector<double> sorted = sorted_values(sample);
  std::vector<std::size_t> striking;
  for (const std::size_t end : ends) {
    if (!sorted.empty() && (is_code(values[end]) ||
                            std::abs(values[end] - quantile(sorted, 0.5)) >
                                limit * (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 1.35)) {
      striking.push_back(end);
    }
  }
  if (far == nullptr || striking.empty()) {
    return striking;
  }
  for (const std::size_t end : striking) {
    if (std::find(rows.begin(), rows.end(), end) == rows.end()) {
      rows.push_back(end);
      sample.push_back(values[end]);
    }
  }
  const std::vector<Place> places = place_values(sample, *far);
  const auto is_near = [&](std::size_t end) {
    return !places[std::find(rows.begin(), rows.end(), end) - rows.begin()].far;
  };
  striking.erase(std::remove_if(striking.begin(), striking.end(), is_near), striking.end());
  return striking;
}

}  // namespace levnet
