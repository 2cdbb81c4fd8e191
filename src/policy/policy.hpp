#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/series.hpp"
#include "policy/rule.hpp"

namespace perfgate::policy {

// One key of one table.
struct Setting {
  std::string key;
  std::string value;                // As written.
  std::string where;                // "perfgate.toml:12".
  std::optional<std::string> unit;  // An amount applies only to metrics of its own base unit.
  std::function<void(Rule&)> apply;
  bool is_limit = false;  // `max` or `min`.

  [[nodiscard]] bool suits(const Metric& metric) const;
};

// A [policy] table, a [[policy.rule]], or the command line's flags.
struct Layer {
  std::string match = "*";
  std::string metric = "*";
  std::optional<std::string> unit;  // If set, only metrics of this base unit.
  std::vector<Setting> settings;
  std::string where;
  bool is_flag = false;
  bool own = false;  // Written for this project, so it is a mistake if it matches nothing.

  [[nodiscard]] bool matches(const Subject& subject) const;
};

// Lets benchmarks regress, be new or removed, or fail on base.
struct Acceptance {
  std::string glob;
  std::string source;  // Completes "Accepted by".
  bool is_a_trailer = false;
};

struct Policy {
  std::string name;
  std::vector<Layer> layers;  // Weakest first.
  std::vector<Acceptance> accepted;
  // Where the layers are base's: what it calls each benchmark that the change renames.
  std::map<std::string, Subject> former_names;
  bool warns_of_removals = true;
  bool needs_a_gate = true;  // Some result must be able to fail, unless it only warns.

  // Whether the project's own config asks for warnings, or the whole policy only for those.
  [[nodiscard]] bool only_warns() const;

  // The method is never `auto`, and `runs` is set wherever the method needs a fixed count.
  [[nodiscard]] Rule rule_for(const Subject& subject) const;

  // Throws Error if one of the project's own rules or limits applies to none of `subjects`.
  // Benchmarks in `open_groups` may yet report any name under their own.
  void check_every_rule_applies(const std::vector<Subject>& subjects,
                                const std::vector<std::string>& open_groups) const;
};

}  // namespace perfgate::policy
