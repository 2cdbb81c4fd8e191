#include "gate/failures.hpp"

#include <fmt/format.h>

#include "util/text.hpp"

namespace perfgate::gate {
namespace {

// Something new fails on base from the first launch. What ran there and then failed is broken.
bool never_ran_on_base(const Series& series) {
  return series.fault && series.fault->side == Side::base && series.values.base.empty() &&
         series.fault->kind != FaultKind::build_failed && !series.values.head.empty();
}

void mark_as_new(Series& series) {
  series.notes.push_back(
      fmt::format("New in head, and base cannot give it ({}). To compare it, list its files in "
                  "[build] overlay.",
                  first_line(series.fault.value_or(Fault{}).message)));
  series.fault.reset();
}

void suggest_ways_past_base(Series& series, const std::string& benchmark) {
  if (!series.fault || series.fault->side != Side::base ||
      series.fault->kind == FaultKind::build_failed) {
    return;
  }
  series.fault->message += fmt::format(
      ". If base lacks the benchmark's files, list them in [build] overlay. If this "
      "change repairs base, let it through with --accept {}",
      shell_quote(benchmark));
}

}  // namespace

std::vector<Series> explain_failures(measure::Measured measured, const BaseConfig& base_config,
                                     const policy::Policy& policy) {
  const config::Benchmark& benchmark = *measured.benchmark;
  const Subject main = benchmark.main_subject();
  std::vector<Series> kept;
  bool reported = false;
  bool all_new = !measured.series.empty();
  for (Series& series : measured.series) {
    const std::string& metric = series.subject.metric.name;
    const bool own_fault =
        series.fault && (!measured.fault ||
                         (series.fault->side == Side::head && measured.fault->side == Side::base));
    if (!own_fault) series.fault = measured.fault;
    const bool is_new =
        benchmark.is_new || (own_fault ? base_config.lacks_pattern(benchmark.entry_name(), metric)
                                       : base_config.lacks_benchmark(benchmark.entry_name()));
    if (is_new && never_ran_on_base(series)) mark_as_new(series);
    if (!own_fault && series.fault) {
      all_new = false;
      const bool is_main = series.subject.benchmark == main.benchmark && metric == main.metric.name;
      const policy::Rule rule = policy.rule_for(series.subject);
      const bool has_limit = series.fault->side == Side::base && (rule.max || rule.min);
      if (!is_main && !has_limit) continue;
      reported = reported || is_main;
    }
    kept.push_back(std::move(series));
  }
  if (measured.fault && !reported && !all_new) {
    kept.insert(kept.begin(), {.subject = main, .fault = measured.fault});
  }
  for (Series& series : kept) suggest_ways_past_base(series, benchmark.title());
  return kept;
}

}  // namespace perfgate::gate
