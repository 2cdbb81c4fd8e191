#include "stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "stats/distributions.hpp"

namespace perfgate::stats {
namespace {

constexpr std::size_t shortest_level = 3;

// Of the level. It keeps the smallest moves of an exact figure from counting as steps.
constexpr double least_noise = 0.0005;

// The differences of neighbours, smallest first.
std::vector<double> jumps_in(Values values) {
  std::vector<double> jumps;
  for (std::size_t i = 1; i < values.size(); ++i)
    jumps.push_back(std::abs(values[i] - values[i - 1]));
  std::sort(jumps.begin(), jumps.end());
  return jumps;
}

// Without the few large jumps that steps and spikes make.
double noise_between_steps(Values values) {
  std::vector<double> jumps = jumps_in(values);
  const double usual = jumps[(jumps.size() - 1) * 4 / 5];
  std::erase_if(jumps, [&](double jump) { return jump > 3 * usual; });
  for (double& jump : jumps) jump *= jump;
  return std::sqrt(mean(jumps) / 2);
}

// A machine has noisy spells. This is the noise beside `place` if one is there, and else 0. It is
// taken half as large again, as it rests on few values.
double noise_of_a_spell(Values values, std::size_t place, double usual_noise) {
  constexpr std::size_t window = 10;
  constexpr std::size_t fewest = 5;
  constexpr double telling_factor = 2.5;
  const std::size_t start = place - std::min(place, window);
  double noise = 0;
  for (const Values side : {values.subspan(start, place - start),
                            values.subspan(place, std::min(window, values.size() - place))}) {
    if (side.size() >= fewest && median(jumps_in(side)) > telling_factor * usual_noise)
      noise = std::max(noise, 1.5 * noise_between_steps(side));
  }
  return noise;
}

// In units of the noise, and without spikes. A running median follows a step at once.
std::vector<double> standardised(Values values, double noise) {
  constexpr std::size_t window = 5;
  std::vector<double> scaled;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t start = std::min(i - std::min(i, window / 2), values.size() - window);
    const double level = median(values.subspan(start, window));
    const bool is_spike = std::abs(values[i] - level) > 4 * noise;
    scaled.push_back(((is_spike ? level : values[i]) - values[0]) / noise);
  }
  return scaled;
}

// The starts of the levels that have the least sum of squares, at `penalty` for each.
std::vector<std::size_t> best_partition(Values values, double penalty) {
  const std::size_t count = values.size();
  std::vector<double> sums{0};
  for (const double value : values) sums.push_back(sums.back() + value);
  std::vector<double> best(count + 1, 0);
  std::vector<std::size_t> last_start(count + 1, 0);
  // The squares of the values themselves are the same in every partition, and are left out.
  const auto cost = [&](std::size_t start, std::size_t end) {
    const double sum = sums[end] - sums[start];
    return best[start] - sum * sum / static_cast<double>(end - start);
  };
  std::vector<std::size_t> starts{0};
  for (std::size_t end = shortest_level; end <= count; ++end) {
    if (const std::size_t newest = end - shortest_level; newest >= shortest_level) {
      std::erase_if(starts, [&](std::size_t start) { return cost(start, newest) > best[newest]; });
      starts.push_back(newest);
    }
    double least = std::numeric_limits<double>::infinity();
    for (const std::size_t start : starts) {
      if (const double each = cost(start, end); each < least) {
        least = each;
        last_start[end] = start;
      }
    }
    best[end] = least + penalty;
  }
  std::vector<std::size_t> bounds{count};
  while (bounds.front() > 0) bounds.insert(bounds.begin(), last_start[bounds.front()]);
  return bounds;
}

// Noise that wanders, as a machine's does from day to day, makes a level's mean less sure than
// its length suggests. This is the variance that counts, from what is left around the levels.
double lasting_variance(Values values, const std::vector<std::size_t>& bounds) {
  double squares = 0;
  double products = 0;
  for (std::size_t level = 1; level < bounds.size(); ++level) {
    const Values part = values.subspan(bounds[level - 1], bounds[level] - bounds[level - 1]);
    const double centre = mean(part);
    squares += sum_of_squared_deviations(part);
    for (std::size_t i = 1; i < part.size(); ++i)
      products += (part[i] - centre) * (part[i - 1] - centre);
  }
  const double memory = squares > 0 ? std::clamp(products / squares, 0.0, 0.9) : 0;
  return squares / static_cast<double>(values.size() + 1 - bounds.size()) * (1 + memory) /
         (1 - memory);
}

// False if every step stands out from that variance, and from the one that `of_a_spell` has for it.
bool drop_weakest_step(Values values, std::vector<std::size_t>& bounds, double penalty,
                       const std::function<double(std::size_t)>& of_a_spell) {
  const double usual = lasting_variance(values, bounds);
  double weakest = penalty;
  auto dropped = bounds.end();
  for (auto step = bounds.begin() + 1; step + 1 != bounds.end(); ++step) {
    const Values before = values.subspan(step[-1], *step - step[-1]);
    const Values after = values.subspan(*step, step[1] - *step);
    const double strength =
        std::pow(mean(after) - mean(before), 2) /
        (1 / static_cast<double>(before.size()) + 1 / static_cast<double>(after.size())) /
        std::max({usual, of_a_spell(*step), std::numeric_limits<double>::min()});
    if (strength >= weakest) continue;
    weakest = strength;
    dropped = step;
  }
  if (dropped == bounds.end()) return false;
  bounds.erase(dropped);
  return true;
}

}  // namespace

std::vector<std::size_t> find_steps(Values values) {
  if (values.size() < 2 * shortest_level) return {};
  std::vector<double> series(values.begin(), values.end());
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  if (*lowest == *highest) return {};
  const bool has_logarithms = *lowest > 0;
  for (double& value : series)
    value = has_logarithms ? std::log(value) : value / std::max(-*lowest, *highest);
  const double noise = std::max(noise_between_steps(series), least_noise);
  const std::vector<double> scaled = standardised(series, noise);
  const auto of_a_spell = [&](std::size_t place) {
    return std::pow(noise_of_a_spell(series, place, noise) / noise, 2);
  };

  // A chance of 1% shared among the places for a step. The differences that give the noise are
  // worth about two thirds as many free values.
  const auto count = static_cast<double>(series.size());
  const double penalty = std::pow(t_critical(0.01 / count, (count - 2) * 2 / 3), 2);
  std::vector<std::size_t> bounds = best_partition(scaled, penalty);
  while (drop_weakest_step(scaled, bounds, penalty, of_a_spell)) {
  }
  return {bounds.begin() + 1, bounds.end() - 1};
}

std::optional<std::size_t> find_recent_step(Values values) {
  constexpr std::size_t fewest_before = 4;
  constexpr double deviations = 5;
  constexpr double least_share = 0.01;
  for (std::size_t count = shortest_level - 1; count > 0; --count) {
    if (values.size() < count + fewest_before) continue;
    const Values before = values.first(values.size() - count);
    const double level = median(before.last(std::min(before.size(), shortest_level)));
    const double noise = noise_between_steps(before);
    const double far =
        std::max(deviations * std::max(noise, noise_of_a_spell(before, before.size(), noise)),
                 least_share * std::abs(level));
    const auto [low, high] = std::ranges::minmax(values.last(count));
    if (low > level + far || high < level - far) return before.size();
  }
  return std::nullopt;
}

}  // namespace perfgate::stats
