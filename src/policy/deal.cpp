#include "policy/deal.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace perfgate::policy {

bool Deal::takes(const std::vector<std::string>& lot) {
  const auto lightest = std::ranges::min_element(loads_);
  *lightest += lot.size();
  record_ += join(lot, "\n") + '\0';
  const bool is_ours = static_cast<std::size_t>(lightest - loads_.begin()) + 1 == shard_.number;
  if (!is_ours) elsewhere_.insert(elsewhere_.end(), lot.begin(), lot.end());
  return is_ours;
}

bool Deal::takes_the_unmeasured(const std::vector<std::string>& lot) {
  if (!reports_the_unmeasured()) elsewhere_.insert(elsewhere_.end(), lot.begin(), lot.end());
  return reports_the_unmeasured();
}

}  // namespace perfgate::policy
