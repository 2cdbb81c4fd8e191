#include "app/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "history/commit_order.hpp"
#include "history/trends.hpp"
#include "report/exports.hpp"
#include "report/trends.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::app {
namespace {

using history::Store;

std::string show_trends(const HistoryRequest& request, const report::Destinations& destinations) {
  const Store store(request.file, Store::Use::read);
  const auto& globs = request.globs;
  History found{.trends = history::read_trends(store, globs, request.last)};
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(found.trends, [&](const Trend& trend) {
          return history::is_named(trend.benchmark, {glob});
        }))
      throw Error("--filter " + quote(glob) + " matches no benchmark of a rolling run",
                  "see the names without it");
  }
  if (!destinations.empty()) found.runs = store.runs();
  std::string text = report::to_terminal(found);
  for (const auto& [format, path] : destinations) {
    const std::string rendered = format->render_history(found);
    if (path == report::standard_output) {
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
           run.facts.recipe == confirming_recipe ||
           (!wants_all && commit.empty() && run.facts.type != RunType::rolling);
  });
  if (runs.empty()) return runs;
  std::map<std::string, std::size_t> places;
  for (const CommitFacts& each : history::in_commit_order(history::read_commits(store.database())))
    places.emplace(each.id, places.size());
  std::ranges::stable_sort(runs, {},
                           [&](const StoredRun& run) { return places[run.facts.commits.head.id]; });
  if (!wants_all)
    std::erase_if(runs, [last = runs.back().facts.commits.head.id](const StoredRun& run) {
      return run.facts.commits.head.id != last;
    });
  return runs;
}

std::string export_runs(const HistoryRequest& request) {
  const Store store(request.file, Store::Use::read);
  const std::string& format = request.format;
  std::string rows;
  bool has_results = false;
  std::map<std::pair<std::string, std::string>, Result> latest;
  for (const StoredRun& run : runs_to_export(store, request.commit, format == "csv")) {
    Report stored = store.report_of(run);
    std::erase_if(stored.results, [&](const Result& result) {
      return !history::belongs_in_a_trend(result) ||
             (format == "benchview" && dimension_of(result.unit) != Dimension::time) ||
             !history::is_named(result.benchmark, request.globs);
    });
    has_results = has_results || !stored.results.empty();
    if (format == "csv") {
      rows += report::csv_rows(run, stored);
      continue;
    }
    for (Result& result : stored.results) latest[{result.benchmark, result.metric}] = result;
  }
  if (!has_results) {
    throw Error("the history has no such results to export",
                "check --filter and --commit, which takes the start of an id and no branch or tag. "
                "A private run needs --commit, except for csv; benchview takes times alone");
  }
  if (format == "csv") return report::csv_heading() + rows;
  const std::vector<Result> results = values_in_order(std::move(latest));
  return format == "bencher" ? report::to_bencher(results) : report::to_benchview(results);
}

std::string merge_files(const HistoryRequest& request) {
  const auto& others = request.others;
  if (others.empty())
    throw Error("no file to merge in was named",
                "write 'history merge A.db B.db --history ALL.db'");
  const auto sources =
      transformed(others, [](const fs::path& file) { return Store(file, Store::Use::read); });
  Store store(request.file, Store::Use::write);
  std::size_t added = 0;
  for (const Store& source : sources) added += store.merge(source);
  return fmt::format("Added {} from {}.\n", count_of(added, "run"),
                     count_of(others.size(), "file"));
}

}  // namespace

Answer run(const HistoryRequest& request, Session& session) {
  if (request.action != HistoryAction::merge && !request.others.empty())
    throw Error("unexpected argument " + quote(request.others.front()),
                "pick benchmarks with --filter");
  if (request.action != HistoryAction::show && !session.destinations.empty())
    throw Error("--json and --html are for showing trends",
                "for export, use --format and --output");
  if (request.action == HistoryAction::show) return show_trends(request, session.destinations);
  if (request.action == HistoryAction::merge) return merge_files(request);
  if (request.output.empty() || request.output == report::standard_output)
    return export_runs(request);
  if (same_file(request.output, request.file))
    throw Error("--output would overwrite the history", "give it a file of its own");
  publish_file(request.output, export_runs(request));
  return "";
}

}  // namespace perfgate::app
