#include "policy/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace perfgate::policy {
namespace {

// For methods that cannot stop early, unless the policy says how many.
constexpr std::size_t usual_fixed_runs = 10;

bool has_multiples(const std::string& unit) {
  return unit == "s" || unit == "B" || unit == "B/s" || unit == "1/s";
}

// A mean over many files can show far less than one file, and a small loss on all of them is a
// large one.
double threshold_for_a_geomean(double for_a_file) {
  return std::max(std::min(for_a_file, 0.01), for_a_file / 5);
}

// Whether a layer that names a corpus's mean spells its name out, or would take a file as well.
bool singles_out(const Layer& layer, const Subject& mean) {
  Subject other_start = mean;
  Subject other_end = mean;
  other_start.benchmark.at(mean.group.size() + 1) = other_end.benchmark.back() = '_';
  return !layer.matches(other_start) && !layer.matches(other_end);
}

Subject renamed(Subject subject, const std::string& metric) {
  subject.metric.name = metric;
  return subject;
}

Error matches_nothing(const Layer& layer, const std::vector<Subject>& subjects) {
  std::set<std::string> benchmarks;
  std::set<std::string> metrics;
  for (const auto& subject : subjects) {
    benchmarks.insert(subject.benchmark);
    if (subject.is_named_by(layer.match)) metrics.insert(subject.metric.name);
  }
  if (layer.unit && !metrics.empty()) {
    return {
        fmt::format("{}: no metric that the rule names is in {}", layer.where, quote(*layer.unit)),
        "see the metrics with 'perfgate list'"};
  }
  if (metrics.empty()) {
    return {fmt::format("{}: the rule's match = {} matches no benchmark", layer.where,
                        quote(layer.match)),
            benchmarks.empty() ? "see the names with 'perfgate list'"
                               : suggest(layer.match, {benchmarks.begin(), benchmarks.end()})};
  }
  return {
      fmt::format("{}: the rule's metric = {} matches no metric", layer.where, quote(layer.metric)),
      suggest(layer.metric, {metrics.begin(), metrics.end()})};
}

}  // namespace

bool Setting::suits(const Metric& metric) const {
  if (!unit || *unit == metric.unit) return true;
  // A bare number is also an amount of any unit that has no multiples to confuse.
  return *unit == "count" && (!has_multiples(metric.unit) || metric.unit == "1/s");
}

bool Layer::matches(const Subject& subject) const {
  return subject.is_named_by(match) && name_matches(metric, subject.metric.name) &&
         unit.value_or(subject.metric.unit) == subject.metric.unit;
}

Rule Policy::rule_for(const Subject& subject) const {
  const std::string& own = subject.group.empty() ? subject.benchmark : subject.group;
  if (const auto former = former_names.find(own); former != former_names.end()) {
    Subject old = subject;
    old.benchmark.replace(0, own.size(), former->second.benchmark);
    if (!old.group.empty()) old.group = former->second.benchmark;
    old.table = former->second.table;
    return rule_for(old);
  }
  const Metric& metric = subject.metric;
  const bool launched = subject.origin == Origin::launches;
  Rule rule{.min_change = metric.usual.min_change,
            .drop_first = launched ? 1U : metric.usual.drop_first,
            .better = metric.better,
            .exact = metric.exact,
            .action = metric.usual.action};
  bool threshold_is_for_files = subject.is_geomean;
  for (const Layer& layer : layers) {
    const bool is_named = layer.matches(subject);
    if (!is_named && (metric.widens.empty() || !layer.matches(renamed(subject, metric.widens))))
      continue;
    const Action action = rule.action;
    for (const Setting& setting : layer.settings) {
      if (setting.suits(metric) && (is_named || !setting.is_limit)) setting.apply(rule);
      if (subject.is_geomean && setting.key == "threshold")
        threshold_is_for_files = !layer.is_flag && !singles_out(layer, subject);
    }
    // An action for all metrics is not meant for one that only restates another.
    if (metric.usual.action == Action::ignore && layer.metric == "*") rule.action = action;
  }

  if (rule.finds_warm_up) rule.drop_first = launched ? 1 : metric.usual.drop_first;
  if (subject.origin == Origin::once) {
    rule.drop_first = 0;
    rule.finds_warm_up = false;
  }
  if (rule.method == Method::automatic) rule.method = launched ? Method::paired : Method::unpaired;
  if (threshold_is_for_files && rule.is_sequential())
    rule.threshold = threshold_for_a_geomean(rule.threshold);
  if (!rule.is_sequential() && !rule.runs) {
    rule.runs = std::clamp(usual_fixed_runs, rule.min_runs, rule.max_runs);
  }
  if (rule.runs) rule.min_runs = rule.max_runs = *rule.runs;
  return rule;
}

bool Policy::only_warns() const {
  bool spares = false;
  bool gates = false;
  for (const Layer& layer : layers) {
    const auto setting = std::ranges::find(layer.settings, "action", &Setting::key);
    if (setting == layer.settings.end()) continue;
    Rule rule;
    setting->apply(rule);
    if (layer.own && rule.action == Action::warn) return true;
    const bool covers_all = layer.match == "*" && layer.metric == "*" && !layer.unit;
    gates = rule.action == Action::fail || (gates && !covers_all);
    spares = spares || rule.action != Action::fail;
  }
  return spares && !gates;
}

void Policy::check_every_rule_applies(const std::vector<Subject>& subjects,
                                      const std::vector<std::string>& open_groups) const {
  for (const Layer& layer : layers) {
    const auto may_match = [&](const std::string& group) {
      return may_name_a_member(layer.match, group);
    };
    if (std::any_of(open_groups.begin(), open_groups.end(), may_match)) continue;

    const auto matched = [&](const Subject& subject) {
      return layer.matches(subject) || (subject.metric.gauge == Gauge::peak_memory &&
                                        layer.matches(renamed(subject, tree_memory.name)));
    };
    if (std::none_of(subjects.begin(), subjects.end(), matched)) {
      if (layer.own) throw matches_nothing(layer, subjects);
      continue;
    }
    for (const Setting& setting : layer.settings) {
      const auto applies = [&](const Subject& subject) {
        return matched(subject) && setting.suits(subject.metric);
      };
      // A shared policy may well limit a kind of amount that this project does not measure.
      const bool excused = !layer.own && has_multiples(setting.unit.value_or(""));
      if (excused || std::any_of(subjects.begin(), subjects.end(), applies)) continue;
      throw Error(
          fmt::format(
              "{}: '{}' is {}, which suits no metric that it covers", setting.where, setting.key,
              setting.unit == "count" ? "a bare number" : "in " + quote(setting.unit.value_or(""))),
          R"(give it in the metric's unit, such as "200ms" or "64MiB")");
    }
  }
}

}  // namespace perfgate::policy
