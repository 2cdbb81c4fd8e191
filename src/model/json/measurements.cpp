#include "model/json/measurements.hpp"

namespace perfgate {

PERFGATE_JSON_KEYS(UsualRule, action, reason, drop_first, min_change, is_detail)
PERFGATE_JSON_KEYS(Metric, name, unit, better, exact, usual, gauge, widens, declared_unit)
PERFGATE_JSON_KEYS(Subject, benchmark, group, metric, origin, context, table, is_geomean)
PERFGATE_JSON_KEYS(Stop, reason, look, share, look_share)
PERFGATE_JSON_KEYS(Series, subject, values, sharp, unconfirmed, schedules_tried, is_overtime,
                   has_costly_pairs, fault, skipped, is_picked, is_new, stop, schedule,
                   schedule_reason, needs_company, seconds, iterations, notes, is_unaffected,
                   is_untouched, relinked, change_as_built)
PERFGATE_JSON_KEYS(Lineage, table, entry, variant, parameters, nodes_axis, scales_weakly,
                   is_in_corpus, is_new, is_of_commits)
PERFGATE_JSON_KEYS(Sample, schedule, first, start, seconds)
PERFGATE_JSON_KEYS(Warning, kind, text)
PERFGATE_JSON_KEYS(Remarks, warnings, notices, asides)
PERFGATE_JSON_KEYS(Way, is_whole, is_long)
PERFGATE_JSON_KEYS(Conduct, pair_seconds, is_parallel, can_share_a_core, way)
PERFGATE_JSON_KEYS(Machine, hostname, cpu, os, architecture, cores, memory)
PERFGATE_JSON_KEYS(BatchJob, id, nodes, machine)
PERFGATE_JSON_KEYS(Counter, name, unit, total)
PERFGATE_JSON_KEYS(Cost, exclusive, inclusive)
PERFGATE_JSON_KEYS(Region, name, place, costs, calls, on_busiest_rank, on_mean_rank, by_run, listed,
                   throttled, lines)
PERFGATE_JSON_KEYS(StackFrame, parent, region, inclusive)
PERFGATE_JSON_KEYS(Section, exclusive, other)
PERFGATE_JSON_KEYS(Profile, format, part, counters, regions, stacks, sections, other, counts_calls,
                   ranks, threads, first_threads_total, sample_cost, totals_by_run, notes)
PERFGATE_JSON_KEYS(Measured, name, lineage, main, is_listed, series, samples, fault,
                   is_out_of_budget, remarks, conduct, profiles, job, allowed)
PERFGATE_JSON_KEYS(Measurements, has_base, benchmarks, remarks, interruption, is_a_part)

// Only the program that wrote them reads them, so there is no older version to keep.
constexpr unsigned measurements_version = 1;

std::string to_json(const Measurements& measurements) {
  JsonValue json = save_json(measurements);
  json["measurements"] = measurements_version;
  return json.exactly();
}

Measurements measurements_from_json(std::string_view text, const std::string& file) {
  JsonDocument document(text, file, "measure again, without --resume");
  const JsonField json = document.root();
  json["measurements"].require(json["measurements"].count() == measurements_version,
                               "this perfgate's version of the format");
  return load_json<Measurements>(json);
}

}  // namespace perfgate
