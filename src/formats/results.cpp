#include "formats/results.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace perfgate::formats {

Remarks Results::remarks() const {
  constexpr std::size_t most_shown = 10;
  Remarks all{.notices = notices};
  for (const Problem& problem : unread) {
    const bool is_last = all.warnings.size() + 1 == most_shown && unread.size() > most_shown;
    const std::string more =
        is_last ? fmt::format(" (and {} more after it)", unread.size() - most_shown) : "";
    const Doubt doubt{
        WarningKind::unread_result, true, {"not read, at " + problem.cause + more, problem.fix}};
    all.warnings.push_back(doubt.as_warning());
    if (is_last) break;
  }
  return all;
}

void Results::pool_repeats() {
  std::unordered_map<std::pair<Identity, std::string>, std::size_t, IdentityHash> places;
  std::vector<Reading> pooled;
  for (Reading& reading : readings) {
    const auto [place, is_new] =
        places.try_emplace({reading.identity, reading.metric.name}, pooled.size());
    if (is_new || pooled[place->second].metric.unit != reading.metric.unit) {
      pooled.push_back(std::move(reading));
      continue;
    }
    std::vector<double>& values = pooled[place->second].values;
    values.insert(values.end(), reading.values.begin(), reading.values.end());
  }
  readings = std::move(pooled);
}

Identity numbered(Identity identity, std::size_t ordinal) {
  if (ordinal > 1)
    identity.context += fmt::format("{}#{}", identity.context.empty() ? "" : " ", ordinal);
  return identity;
}

Identity without_number(Identity identity, std::size_t ordinal) {
  if (ordinal > 1) identity.context = trim(identity.context.substr(0, identity.context.rfind('#')));
  return identity;
}

}  // namespace perfgate::formats
