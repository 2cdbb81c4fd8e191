#include "config/plan.hpp"

namespace perfgate::config {

const Benchmark* Plan::find(const std::string& name) const {
  const auto found = positions.find(name);
  return found == positions.end() ? nullptr : &benchmarks[found->second];
}

const Benchmark* Plan::successor_of(const Benchmark& old, const Plan& earlier) const {
  if (const Benchmark* const same = find(old.name)) return same;
  const auto entry = renames.find(old.name);
  return entry == renames.end() || earlier.find(entry->second) != nullptr ? nullptr
                                                                          : find(entry->second);
}

std::optional<Metric> Benchmark::printed_metric(const std::string& wanted) const {
  for (Metric& metric : kind->printed_metrics()) {
    if (metric.name == wanted) return std::move(metric);
  }
  return std::nullopt;
}

std::vector<std::string> Benchmark::excluded_names() const {
  const std::string own = glob_for(name) + "/";
  std::vector<std::string> globs = excluded;
  for (std::string& glob : globs) glob.insert(0, glob.starts_with(own) ? "" : own);
  return globs;
}

std::vector<Subject> Benchmark::subjects() const {
  std::vector<Subject> known = kind->subjects();
  for (Subject& subject : known) {
    subject.benchmark = name;
    subject.group = lineage.entry;
    subject.table = lineage.table;
  }
  return known;
}

Subject Benchmark::main_subject() const {
  const auto known = subjects();
  return known.empty()
             ? Subject{.benchmark = name, .metric = {.name = "all"}, .table = lineage.table}
             : known.front();
}

bool Benchmark::may_be_picked_by(const policy::Selection& selection) const {
  if (selection.picks_all()) return true;
  const Subject main = main_subject();
  if (selection.excludes(main)) return false;
  return (selection.picks(main) && (!subjects().empty() || !selection.excludes_all_under(name))) ||
         (lineage.is_in_corpus && selection.picks(lineage.mean_of(main))) ||
         (is_open() && selection.may_pick_under(name));
}

}  // namespace perfgate::config
