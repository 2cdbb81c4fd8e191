#include "cli/history_commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gate/compare.hpp"
#include "gate/record.hpp"
#include "history/commit_order.hpp"
#include "history/trends.hpp"
#include "model/json/history.hpp"
#include "report/exports.hpp"
#include "report/trends.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

using history::Store;

std::string show_trends(const Options& options) {
  const Store store(options.request.history, Store::Use::read);
  const auto& globs = options.request.measuring.selection.globs;
  History found{.trends = history::read_trends(store, globs, options.history.last)};
  for (const std::string& glob : globs) {
    if (std::none_of(found.trends.begin(), found.trends.end(), [&](const Trend& trend) {
          return history::is_named(trend.benchmark, {glob});
        }))
      throw Error("--filter " + quote(glob) + " matches no benchmark of a rolling run",
                  "see the names without it");
  }
  if (options.destinations.contains(Output::json)) found.runs = store.runs();
  std::string text = report::to_terminal(found);
  for (const auto& [output, path] : options.destinations) {
    const std::string rendered = output == Output::json ? to_json(found) : report::to_html(found);
    if (path == standard_output) {
      text = rendered;
    } else {
      publish_file(path, rendered);
    }
  }
  return text;
}

// In commit order. Unless `wants_all`, only one: the last of the commit, or else of the main line.
std::vector<StoredRun> runs_to_export(const Store& store, const std::string& commit,
                                      bool wants_all) {
  std::vector<StoredRun> runs = store.runs();
  std::erase_if(runs, [&](const StoredRun& run) {
    return !run.facts.commits.head.id.starts_with(commit) ||
           (!wants_all && commit.empty() && run.facts.type != RunType::rolling);
  });
  if (runs.empty()) return runs;
  std::map<std::string, std::size_t> places;
  for (const CommitFacts& each : history::in_commit_order(history::read_commits(store.database())))
    places.emplace(each.id, places.size());
  std::stable_sort(runs.begin(), runs.end(), [&](const StoredRun& a, const StoredRun& b) {
    return places[a.facts.commits.head.id] < places[b.facts.commits.head.id];
  });
  if (!wants_all)
    std::erase_if(runs, [last = runs.back().facts.commits.head.id](const StoredRun& run) {
      return run.facts.commits.head.id != last;
    });
  return runs;
}

std::string export_runs(const Options& options) {
  const Store store(options.request.history, Store::Use::read);
  const std::string& format = options.history.format;
  std::string rows;
  std::map<std::pair<std::string, std::string>, Result> latest;
  for (const StoredRun& run : runs_to_export(store, options.history.commit, format == "csv")) {
    Report stored = store.report_of(run);
    std::erase_if(stored.results, [&](const Result& result) {
      return !history::belongs_in_a_trend(result) ||
             (format == "benchview" && result.unit != "s") ||
             !history::is_named(result.benchmark, options.request.measuring.selection.globs);
    });
    if (format == "csv") rows += report::csv_rows(run, stored);
    for (Result& result : stored.results) latest[{result.benchmark, result.metric}] = result;
  }
  if (latest.empty()) {
    throw Error("the history has no such results to export",
                "check --filter and --commit, which takes the start of an id and no branch or tag. "
                "A private run needs --commit, except for csv; benchview takes times alone");
  }
  if (format == "csv") return report::csv_heading() + rows;
  std::vector<Result> results;
  results.reserve(latest.size());
  for (auto& [name, result] : latest) results.push_back(std::move(result));
  return format == "bencher" ? report::to_bencher(results) : report::to_benchview(results);
}

std::string merge_files(const Options& options) {
  const auto& others = options.history.others;
  if (others.empty())
    throw Error("no file to merge in was named",
                "write 'history merge A.db B.db --history ALL.db'");
  std::vector<Store> sources;
  sources.reserve(others.size());
  for (const std::string& other : others) sources.emplace_back(other, Store::Use::read);
  Store store(options.request.history, Store::Use::write);
  std::size_t added = 0;
  for (const Store& source : sources) added += store.merge(source);
  return fmt::format("Added {} from {}.\n", count_of(added, "run"),
                     count_of(others.size(), "file"));
}

}  // namespace

void compare_and_store(const gate::Request& request, Progress& progress, Report& report) {
  const Stopwatch watch;
  std::optional<Store> store;
  if (!request.history.empty()) store.emplace(request.history, Store::Use::write);
  const RunFacts facts = gate::compare(request, progress, report);
  if (!store) return;
  report.seconds = watch.seconds();
  store->add(facts, report);
  progress.step(fmt::format("stored in {} as a {} run", quote(request.history.string()),
                            name_of(facts.type)));
}

void record_and_store(const gate::Request& request, Progress& progress, Report& report) {
  Store store(request.history, Store::Use::write);
  const Machine machine = report.machine;
  gate::record(request,
               {[&](const RunFacts& facts) { return store.has_run_like(facts, machine); },
                [&](const RunFacts& facts, const Report& run) { store.add(facts, run); }},
               progress, report);
}

std::string run_history(const Options& options) {
  const HistoryOptions& asked = options.history;
  if (asked.action != HistoryAction::merge && !asked.others.empty())
    throw Error("unexpected argument " + quote(asked.others.front()),
                "pick benchmarks with --filter");
  if (asked.action != HistoryAction::show && !options.destinations.empty())
    throw Error("--json and --html are for showing trends",
                "for export, use --format and --output");
  if (asked.action == HistoryAction::show) return show_trends(options);
  if (asked.action == HistoryAction::merge) return merge_files(options);
  if (asked.output.empty() || asked.output == standard_output) return export_runs(options);
  if (std::error_code missing; fs::equivalent(asked.output, options.request.history, missing))
    throw Error("--output would overwrite the history", "give it a file of its own");
  publish_file(asked.output, export_runs(options));
  return "";
}

}  // namespace perfgate::cli
