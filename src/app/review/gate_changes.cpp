#include "app/review/gate_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/ci/environment.hpp"
#include "app/review/paths.hpp"
#include "app/review/workload_changes.hpp"
#include "policy/difference.hpp"
#include "policy/verdict/judge.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

constexpr std::size_t most_listed = 12;

// An overlay can hide a loss as well as a threshold can, so it goes with the policy.
void review_overlay(const config::Build& base, const git::Snapshot& head, const fs::path& folder,
                    Setup& setup, Review& review) {
  config::Build& own = setup.plan.build;
  if (base.overlay == own.overlay) return;
  if (review.policy_from == Side::head) {
    for (const Warning& warning : warnings_of_overlay(base, own)) review.remarks.warn(warning);
    return;
  }
  setup.proposed_build = own;
  own.overlay = base.overlay;
  if (own.overlay && !own.overlay->empty()) {
    std::erase_if(*own.overlay, [&](const std::string& glob) {
      return std::ranges::none_of(head, [&](const auto& file) {
        return path_matches(glob_under(folder, glob), file.first);
      });
    });
    // Its files have all moved, so only the change can say where they are.
    if (own.overlay->empty()) {
      own.overlay = setup.proposed_build->overlay;
      for (const Warning& warning : warnings_of_overlay(base, own)) review.remarks.warn(warning);
    }
  }
  if (own.overlay != setup.proposed_build->overlay)
    review.remarks.notices.emplace_back(
        "The overlay differs from base's, which counts until the change is merged.");
}

void note_redefinitions(const config::Plan& base, const config::Plan& own, Remarks& remarks) {
  std::vector<std::string> changed;
  if (base.build.definition != own.build.definition) changed.emplace_back("[build]");
  for (const config::Benchmark& benchmark : own.benchmarks) {
    const config::Benchmark* const old = base.find(benchmark.name);
    if (old != nullptr && old->definition != benchmark.definition) {
      add_once(changed, quote(benchmark.table_name()));
    }
  }
  if (changed.empty()) return;
  remarks.notices.push_back(
      fmt::format("Base's config defines {} differently. Both sides ran by the new definition.",
                  first_few(changed, most_listed)));
}

// A pattern's direction is policy too, though it is written beside the pattern.
policy::Policy with_directions(policy::Policy policy, const config::Plan& plan) {
  std::vector<policy::Layer> layers;
  std::set<std::pair<std::string, std::string>> seen;
  for (const config::Benchmark& benchmark : plan.benchmarks) {
    const std::string& table = benchmark.table_name();
    for (const Metric& metric : benchmark.kind->printed_metrics()) {
      if (!metric.better || !seen.insert({table, metric.name}).second) continue;
      const policy::Setting better = config::make_setting("better", name_of(*metric.better));
      layers.push_back({.match = table, .metric = metric.name, .settings = {better}});
    }
  }
  policy.layers.insert(policy.layers.begin(), layers.begin(), layers.end());
  return policy;
}

std::vector<std::string> turned_directions(const config::Plan& base, const config::Plan& own) {
  std::vector<std::string> turned;
  for (const config::Benchmark& benchmark : own.benchmarks) {
    const config::Benchmark* const old = base.find(benchmark.name);
    for (const Metric& metric : benchmark.kind->printed_metrics()) {
      const auto was = old != nullptr ? old->printed_metric(metric.name) : std::nullopt;
      if (!was || !was->better || was->better == metric.better) continue;
      turned.push_back(fmt::format("better for {} of {} is no longer {}", quote(metric.name),
                                   quote(benchmark.name), name_of(*was->better)));
    }
  }
  return turned;
}

// To leave a benchmark out is policy too.
std::vector<std::string> newly_excluded(const config::Plan& base, const config::Plan& own) {
  std::vector<std::string> globs;
  for (const config::Benchmark& benchmark : own.benchmarks) {
    const config::Benchmark* const old = base.find(benchmark.name);
    for (const std::string& glob : benchmark.excluded_names()) {
      if (old != nullptr && !contains(old->excluded_names(), glob)) globs.push_back(glob);
    }
  }
  return globs;
}

// Head may be a commit that is not checked out, and so not the source of the config in use.
void note_what_head_would_change(const CommittedConfig& head, const policy::Policy& base_policy,
                                 const RulesRequest& request, Remarks& remarks) {
  try {
    const auto changes = policy::differences(base_policy, head.policy(request.policy));
    if (changes.empty()) return;
    remarks.notices.push_back(
        fmt::format("Head's policy differs from base's, which was enforced: {}.",
                    first_few(changes, most_listed, "; ")));
  } catch (const Error& error) {
    remarks.notices.push_back(fmt::format("Head's own config cannot be read: {}.", error.what()));
  }
}

// Base has the say here, so that a change cannot allow itself.
void review_workload(const std::vector<WorkloadChange>& changes, const policy::Policy& base_policy,
                     const ReviewTerms& terms, const Setup& setup, Review& review) {
  for (const auto& [benchmarks, text] : changes) {
    for (const config::Benchmark* const benchmark : benchmarks) {
      if (contains(benchmark->allowed, WarningKind::workload_changed) ||
          !benchmark->may_be_picked_by(terms.request.rules.selection))
        continue;
      review.remarks.warn({WarningKind::workload_changed, text});
      const Subject subject = benchmark->main_subject();
      const bool is_fatal =
          std::max(base_policy.rule_for(subject).on_warning,
                   setup.policy.rule_for(subject).on_warning) == policy::Severity::fail;
      if (!is_fatal || std::ranges::any_of(terms.accepted, [&](const policy::Acceptance& each) {
            return subject.is_named_by(each.glob) || may_name_a_member(each.glob, benchmark->name);
          }))
        continue;
      review.refusal = {
          R"(there is a warning of the kind 'workload-changed', and on_warning is "fail")",
          fmt::format("undo that part of the change; or, if it is intended, run 'compare' with "
                      "--accept {}",
                      shell_quote(benchmarks.size() == 1 || !benchmark->lineage.table.empty()
                                      ? benchmark->table_name()
                                      : "*"))};
    }
  }
}

void review_policy(const Sides<CommittedConfig>& configs, const policy::Policy& base_policy,
                   const ReviewTerms& terms, Setup& setup, Review& review) {
  const MeasuringRequest& request = terms.request;
  Remarks& remarks = review.remarks;
  const bool enforce_base = review.policy_from == Side::base;
  const auto& of_base = configs.base.plan();
  const config::Plan* const base = of_base ? &*of_base : nullptr;
  auto changes = policy::differences(base_policy, setup.policy);
  if (base != nullptr) {
    append(changes, turned_directions(*base, setup.plan));
    for (const std::string& glob : newly_excluded(*base, setup.plan)) {
      changes.push_back(quote(glob) + " is now excluded");
      if (enforce_base && !contains(request.rules.selection.excluded, glob))
        std::erase(setup.selection.excluded, glob);
    }
    if (request.run.empty()) {
      note_redefinitions(*base, setup.plan, remarks);
      review_overlay(base->build, configs.head.files(), terms.folder, setup, review);
    }
  }
  const std::string listed = first_few(changes, most_listed, "; ");
  if (changes.empty()) {
    if (base != nullptr)
      note_what_head_would_change(configs.head, base_policy, request.rules, remarks);
  } else if (enforce_base) {
    remarks.notices.push_back(
        fmt::format("The policy differs from base's, which was enforced{}: {}.",
                    base != nullptr ? "" : " (base has no config, so the default)", listed));
    setup.policy = with_directions(base_policy, base != nullptr ? *base : config::Plan());
    // Its rules may name benchmarks that the change removes.
    for (policy::Layer& layer : setup.policy.layers) layer.own = false;
  } else if (base != nullptr) {
    remarks.warn({WarningKind::policy_changed,
                  "The policy differs from base's: " + listed +
                      ". The new one was enforced; --policy-from base enforces base's."});
  } else if (configs.head.exists()) {
    remarks.notices.push_back(
        "Base has no such config, and this one's policy differs from the default: " + listed + ".");
  }
}

// A new name must not take a benchmark out of base's rules, or into others.
void keep_former_names(const config::Plan& base, Setup& setup) {
  for (const config::Benchmark& old : base.benchmarks) {
    const config::Benchmark* const now = setup.plan.successor_of(old, base);
    if (now != nullptr && now->name != old.name)
      setup.policy.former_names[now->name] = old.main_subject();
  }
}

// Which names a program reports is not known yet, so nor is whether such an entry holds.
std::vector<WorkloadChange> renames_across_rules(const config::Plan& base,
                                                 const policy::Policy& base_policy,
                                                 const config::Plan& own) {
  std::vector<WorkloadChange> found;
  for (const config::Benchmark& benchmark : own.benchmarks) {
    const config::Benchmark* const old = base.find(benchmark.name);
    if (old == nullptr) continue;
    for (const auto& entry : benchmark.renames) {
      const auto is_named = [&](const std::string& name, const policy::Layer& layer) {
        return name_matches(layer.match, benchmark.name + "/" + name);
      };
      if (old->renames.contains(entry.first) || base.find(entry.first) != nullptr ||
          std::ranges::all_of(base_policy.layers, [&](const policy::Layer& layer) {
            return is_named(entry.first, layer) == is_named(entry.second, layer);
          }))
        continue;
      found.push_back({{old},
                       fmt::format("Renaming {} to {} puts it under other rules of base's policy.",
                                   quote(entry.first), quote(entry.second))});
    }
  }
  return found;
}

// Empty if it cannot be read, and need not be.
std::optional<policy::Policy> policy_of_base(const CommittedConfig& base, const ReviewTerms& terms,
                                             Remarks& remarks) {
  try {
    return base.policy(terms.request.rules.policy);
  } catch (const Error& error) {
    if (terms.policy_from == Side::base) {
      throw Error(fmt::format("base's policy cannot be read: {}", error.what()),
                  "pass --policy-from head for the change that repairs it");
    }
    remarks.notices.push_back(fmt::format(
        "Base's config cannot be read, so changes to the policy are not shown: {}.", error.what()));
    return std::nullopt;
  }
}

}  // namespace

std::vector<Warning> warnings_of_overlay(const config::Build& before, const config::Build& now) {
  std::vector<Warning> warnings;
  for (const std::string& glob : now.overlay_globs()) {
    if (contains(before.overlay_globs(), glob)) continue;
    warnings.push_back(
        {WarningKind::overlay, fmt::format("The overlay {} is new. Base got head's copy of those "
                                           "files, so no change in them can show.",
                                           quote(glob))});
  }
  if (!before.overlay && now.overlay && now.overlay->empty())
    warnings.push_back({WarningKind::overlay,
                        "The change turns the overlay off, so each side ran its own benchmarks."});
  return warnings;
}

Review review_change(const Sides<CommittedConfig>& configs, const ReviewTerms& terms,
                     Setup& setup) {
  const MeasuringRequest& request = terms.request;
  Review review;
  const auto base_policy = policy_of_base(configs.base, terms, review.remarks);
  const bool could_loosen = base_policy && configs.base.exists() && judges_a_proposed_change();
  review.policy_from = terms.policy_from.value_or(could_loosen ? Side::base : Side::head);
  if (base_policy) review_policy(configs, *base_policy, terms, setup, review);
  if (!request.measure_all)
    setup.untouched =
        find_untouched(configs, setup, request.rules.policy, terms.folder, review.remarks);
  setup.drop_allowed(review.remarks.warnings);
  review.refusal = policy::refusal_of(review.remarks.warnings, setup.policy.rule_for({}));
  if (!base_policy || !request.run.empty()) return review;
  review_workload(find_workload_changes(configs, terms.folder), *base_policy, terms, setup, review);
  if (const auto& base = configs.base.plan(); base && review.policy_from == Side::base) {
    keep_former_names(*base, setup);
    // Those rules name what is gone.
    for (policy::Layer& layer : setup.policy.layers)
      layer.own = layer.own && setup.policy.former_names.empty();
    review_workload(renames_across_rules(*base, *base_policy, setup.plan), *base_policy, terms,
                    setup, review);
  }
  return review;
}

}  // namespace perfgate::app
