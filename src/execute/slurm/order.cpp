#include "execute/slurm/order.hpp"

#include "config/policy/load_policy.hpp"
#include "model/json/measurements.hpp"

namespace perfgate {

PERFGATE_JSON_KEYS(policy::Selection, globs, excluded, done)
PERFGATE_JSON_KEYS(schedule::Options, selection, seed, budget, budget_fix, sample_noise,
                   measure_all, jobs, allowance)
PERFGATE_JSON_KEYS(config::Overrides, timeout, count_instructions)
PERFGATE_JSON_KEYS(Doubt, kind, is_firm, problem)
PERFGATE_JSON_KEYS(workspace::Period, start, end)
PERFGATE_JSON_KEYS(workspace::Site, checkout, entry, tree, folder, tmp)
PERFGATE_JSON_KEYS(workspace::BuiltTree, site, fault, programs, key)
PERFGATE_JSON_KEYS(policy::Layer, match, metric, unit, settings, where, is_flag, own)
PERFGATE_JSON_KEYS(execute::Order, config_text, config_file, benchmark, overrides, layers, options,
                   workspace)

// The job has its own environment, and builds nothing.
template <class Built, class Visit>
requires std::is_same_v<std::remove_const_t<Built>, workspace::Workspace>
void each_field(Built& built, Visit visit) {
  visit("has_base", built.has_base);
  visit("trees", built.trees);
  visit("cache_folder", built.cache_folder);
  visit("differing", built.differing);
  visit("manifests", built.manifests);
  visit("shared_outputs", built.shared_outputs);
  visit("unwatched_builds", built.unwatched_builds);
  visit("doubts", built.doubts);
}

template <class Key, class Visit>
requires std::is_same_v<std::remove_const_t<Key>, policy::Setting>
void each_field(Key& setting, Visit visit) {
  visit("key", setting.key);
  visit("value", setting.value);
}

namespace execute {

std::string to_json(Order order) {
  for (policy::Layer& layer : order.layers)
    std::erase_if(layer.settings, [](const policy::Setting& each) { return each.key.empty(); });
  return save_json(order).exactly();
}

Order read_order(const fs::path& file) {
  const std::string text = read_file(file);
  auto order = load_json<Order>(JsonDocument(text, file, "run again without --resume").root());
  for (policy::Layer& layer : order.layers) {
    for (policy::Setting& each : layer.settings) each = config::make_setting(each.key, each.value);
  }
  return order;
}

}  // namespace execute
}  // namespace perfgate
