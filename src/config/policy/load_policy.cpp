#include "config/policy/load_policy.hpp"

#include <fmt/format.h>

#include "config/policy/policy_keys.hpp"
#include "util/embedded.hpp"
#include "util/lists.hpp"

namespace perfgate::config {
namespace {

constexpr int deepest_extends = 16;

// The layers of a policy and of all that it extends, down to the default.
std::vector<policy::Layer> layers_of(const Extends& extends, const PolicyReader& read, int depth) {
  if (depth > deepest_extends) {
    throw Error(fmt::format("{}: 'extends' goes in a circle, or more than {} deep", extends.where,
                            deepest_extends),
                "end the chain at a built-in policy");
  }
  const auto built_in = embedded_files().find("policies/" + extends.name + ".toml");
  const bool is_file = built_in == embedded_files().end();
  const fs::path file = extends.folder / extends.name;
  const auto text = is_file ? read(file) : std::string(built_in->second);
  if (!text) {
    throw Error(fmt::format("{}: {} is neither a built-in policy nor a file", extends.where,
                            quote(extends.name)),
                suggest(extends.name, built_in_policies()));
  }
  const toml::table document =
      parse_toml(*text, is_file ? file.string() : "built-in policy " + extends.name);

  const auto value = Value(document, "").table({"policy"}).find("policy");
  if (!value) {
    throw Error(file.string() + ":1: there is no [policy] table", "start the file with [policy]");
  }
  const Table table = policy_table(*value);
  std::vector<policy::Layer> layers;
  if (const auto parent = table.find("extends")) {
    layers = layers_of({parent->text(), file.parent_path(), parent->where()}, read, depth + 1);
  } else if (extends.name != "default") {
    layers = layers_of({}, read, depth);
  }
  for (auto& layer : read_layers(table, false)) layers.push_back(std::move(layer));
  return layers;
}

}  // namespace

policy::Setting make_setting(const std::string& key, const std::string& value) {
  const bool is_bare = value == "true" || value == "false" || parse_number(value);
  const toml::table line = parse_toml(
      is_bare ? fmt::format("{} = {}", key, value) : fmt::format("{} = '''{}'''", key, value), key);
  return read_layers(policy_table(Value(line, "policy")), false).front().settings.front();
}

std::vector<std::string> built_in_policies() {
  std::vector<std::string> names;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("policies/")) names.push_back(fs::path(path).stem());
  }
  return names;
}

std::optional<std::string> read_policy_file(const fs::path& file) {
  return fs::exists(file) ? std::optional(read_file(file, max_config_bytes)) : std::nullopt;
}

policy::Policy load_policy(const ProjectPolicy& project, const PolicyFlags& flags,
                           const PolicyReader& read) {
  const Extends extends =
      flags.policy.empty() ? project.extends : Extends{flags.policy, "", "--policy"};
  policy::Policy policy{extends.name, layers_of(extends, read, 0)};
  append(policy.layers, project.layers);
  if (flags.threshold) {
    policy.layers.push_back(
        {.settings = {make_setting("threshold", format_percentage(*flags.threshold))},
         .is_flag = true});
  }
  return policy;
}

}  // namespace perfgate::config
