#include "app/setup/policy_edits.hpp"

#include <fmt/format.h>

#include "config/policy/load_policy.hpp"

namespace perfgate::app {

policy::Setting percentage_setting(const std::string& key, double fraction) {
  return config::make_setting(key, fmt::format("{:.8f}%", 100 * fraction));
}

void edit_percentages(policy::Policy& policy, const std::string& key, double policy::Rule::*field,
                      const std::function<double(double)>& edit) {
  for (policy::Layer& layer : policy.layers) {
    for (policy::Setting& setting : layer.settings) {
      if (setting.key != key) continue;
      policy::Rule rule;
      setting.apply(rule);
      setting = percentage_setting(key, edit(rule.*field));
    }
  }
}

policy::Policy for_changes_alone(policy::Policy policy) {
  for (policy::Layer& layer : policy.layers) {
    layer.own = false;
    std::erase_if(layer.settings, [](const policy::Setting& setting) { return setting.is_limit; });
  }
  policy.layers.push_back({.settings = {config::make_setting("on_removed", "warn")}});
  policy.warns_of_removals = false;
  return policy;
}

}  // namespace perfgate::app
