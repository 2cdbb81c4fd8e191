#include "app/pair/pair.hpp"

#include "app/pair/acceptances.hpp"
#include "app/pair/attempts.hpp"
#include "app/pair/causes.hpp"
#include "app/pair/pipeline.hpp"
#include "app/review/gate_changes.hpp"
#include "policy/verdict/failures.hpp"
#include "policy/verdict/judge.hpp"
#include "util/lists.hpp"

namespace perfgate::app {
namespace {

// Marks what is new in head, and adds what only base has.
Measurements beside_base(Measurements measurements, const BaseConfig& base_config,
                         const Setup& setup, const policy::Deal& deal) {
  for (Measured& measured : measurements.benchmarks) {
    if (base_config.lacks_benchmark(measured.entry_name())) measured.lineage.is_new = true;
    for (Series& series : measured.series)
      series.is_new = series.fault &&
                      base_config.lacks_pattern(measured.entry_name(), series.subject.metric.name);
  }
  if (!deal.reports_the_unmeasured()) return measurements;
  const auto add_removed = [&](const std::vector<Subject>& subjects, const std::string& note) {
    for (const Subject& subject : subjects) {
      const config::Benchmark* const kept = setup.plan.find(subject.benchmark);
      measurements.benchmarks.push_back({.name = subject.benchmark,
                                         .lineage = kept != nullptr ? kept->lineage : Lineage(),
                                         .main = subject,
                                         .series = {{.subject = subject,
                                                     .is_picked = setup.selection.picks(subject),
                                                     .notes = {note}}}});
    }
  };
  add_removed(setup.expanded.removed, "Base has it, and head does not.");
  add_removed(base_config.removed_from(setup.plan), "Base's config has it, and yours does not.");
  return measurements;
}

void add_untouched(const std::vector<const config::Benchmark*>& benchmarks, const Setup& setup,
                   Measurements& measurements) {
  std::set<std::string> corpora;
  for (const config::Benchmark* const benchmark : benchmarks) {
    std::vector<Subject> subjects = benchmark->subjects();
    if (subjects.empty()) {
      subjects = {benchmark->main_subject()};
      subjects.front().metric.better = Direction::lower;
    }
    const Lineage& lineage = benchmark->lineage;
    if (lineage.is_in_corpus && corpora.insert(lineage.entry).second) {
      for (const Subject& own : std::vector(subjects)) subjects.push_back(lineage.mean_of(own));
    }
    Measured& measured = measurements.benchmarks.emplace_back(workload::heading_of(*benchmark));
    for (const Subject& subject : subjects) {
      measured.series.push_back(
          {.subject = subject,
           .is_picked = benchmark->is_open() || setup.selection.picks(subject),
           .is_unaffected = true,
           .is_untouched = true});
    }
  }
}

// Trailers are read only if they could matter, as a shallow clone has to fetch their commits.
Report judge_change(const Measurements& measurements, const std::vector<Series>& suite,
                    const git::Repository& repository, const Pair& pair) {
  policy::Policy policy = pair.setup.policy;
  if (pair.accept) policy.accepted = *pair.accept;
  Report report = policy::judge(measurements, policy);
  if (!pair.accept || report.verdict == Outcome::pass || measurements.interruption) return report;

  const Trailers trailers =
      read_trailers(repository, pair.commits, measurements.is_a_part ? nullptr : &suite);
  append(policy.accepted, trailers.accepted);
  if (!trailers.accepted.empty()) report = policy::judge(measurements, policy);
  report.remarks.add({.notices = trailers.notices});
  return report;
}

// The causes of regressions, found while each attempt's trees are there to be profiled.
class Causes {
 public:
  void find(const Measurements& part, const git::Repository& repository, const Pair& pair,
            execute::Executor* profiler, const BothSnapshots& files, Progress& progress) {
    if (profiler == nullptr && std::ranges::none_of(part.benchmarks, [](const Measured& each) {
          return each.profiles.has_value();
        }))
      return;
    std::vector<Series> suite;
    std::vector<const Measured*> sources;
    std::deque<Series> altered;
    for (const auto& [series, measured] :
         policy::series_to_judge(part, pair.setup.policy, altered)) {
      suite.push_back(*series);
      sources.push_back(measured);
    }
    const std::vector<Result> plain = judge_change(part, suite, repository, pair).results;
    std::vector<Result> results = plain;
    add_causes(results, sources, part, profiler, files, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto& notes = results[i].notes;
      found_[key_of(suite[i])] = {results[i].explanation,
                                  {notes.begin() + std::ssize(plain[i].notes), notes.end()}};
    }
  }

  void add_to(Judged& judged) {
    for (std::size_t i = 0; i < judged.series.size(); ++i) {
      auto& [explanation, notes] = found_[key_of(judged.series[i])];
      Result& result = judged.report.results[i];
      result.explanation = std::move(explanation);
      append(result.notes, notes);
    }
  }

 private:
  using Key = std::pair<Identity, std::string>;
  static Key key_of(const Series& series) {
    return {series.subject.identity(), series.subject.metric.name};
  }

  std::map<Key, std::pair<std::optional<Explanation>, std::vector<std::string>>> found_;
};

}  // namespace

Pair pair_of(const git::Repository& repository, const MeasuringRequest& request, Setup setup,
             Sides<workspace::Contents> contents) {
  BaseConfig base_config(committed_configs(contents, repository.root(), request.rules, setup.plan),
                         setup.plan, request);
  return {std::move(contents), std::move(setup), std::move(base_config)};
}

void Judged::add_to(Report& whole) const {
  whole.add_findings(report);
  if (whole.suite) whole.suite->split = git::hash_text(split);
  if (failure) std::rethrow_exception(failure);
}

Judged compare_pair(const git::Repository& repository, const MeasuringRequest& request,
                    const Pair& pair, Session& session) {
  workspace::Project project =
      project_of(pair.setup.plan, repository.root(), request.pass_env, session.progress);
  Causes causes;
  const auto explain = [&](Measurements& part, execute::Executor& executor,
                           const Sides<workspace::Contents>& contents) {
    try {
      causes.find(part, repository, pair, pair.explains && !part.interruption ? &executor : nullptr,
                  {&contents.base.files, &contents.head.files}, session.progress);
    } catch (const Interrupted& interrupt) {
      part.interruption = interrupt.problem();
    }
  };
  Attempted attempted = attempt_pair(request, pair, project, session, explain);
  // The change's own overlay counts only where base cannot be built or run without it.
  const auto fails_on_base = [&](const Measured& each) {
    return each.fault && each.fault->side == Side::base &&
           (each.fault->kind == FaultKind::build_failed ||
            !pair.base_config.lacks_benchmark(each.entry_name()));
  };
  if (const auto& proposed = pair.setup.proposed_build;
      proposed && std::ranges::any_of(attempted.measurements.benchmarks, fails_on_base)) {
    auto warnings = warnings_of_overlay(project.build, *proposed);
    pair.setup.drop_allowed(warnings);
    project.build = *proposed;
    attempted = attempt_pair(request, pair, project, session, explain);
    attempted.measurements.remarks.add({.warnings = warnings});
  }
  Setup& setup = *attempted.setup;
  setup.expanded.removed = std::move(attempted.removed);
  Measurements& measurements = attempted.measurements;
  const policy::Deal& deal = attempted.share.deal;
  Names names = names_in(measurements, setup);
  append(names.open_groups, deal.names_elsewhere());
  add_untouched(attempted.share.untouched, setup, measurements);
  measurements = beside_base(std::move(measurements), pair.base_config, setup, deal);

  Judged judged{.split = deal.record()};
  std::deque<Series> altered;
  for (const auto& each : policy::series_to_judge(measurements, setup.policy, altered))
    judged.series.push_back(*each.series);
  judged.report = judge_change(measurements, judged.series, repository, pair);
  causes.add_to(judged);
  try {
    throw_if_cut_short(measurements);
    setup.check_names(names);
  } catch (const std::exception&) {
    judged.failure = std::current_exception();
  }
  return judged;
}

}  // namespace perfgate::app
