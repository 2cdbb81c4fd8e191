#include "app/record/step_tests.hpp"

#include <fmt/format.h>

#include <set>

#include "history/trends.hpp"
#include "os/signals.hpp"

namespace perfgate::app {
namespace {

class StepTester {
 public:
  StepTester(const git::Repository& repository, const RecordRequest& request,
             const history::Store& store, Recorder& recorder, const std::vector<git::Commit>& line)
      : repository_(repository), request_(request), store_(store), recorder_(recorder) {
    for (std::size_t i = 1; i < line.size(); ++i) range_.insert(line[i].id);
  }

  std::string run(Report& report) {
    while (test_the_next_pair(report)) os::throw_if_interrupted();
    std::size_t confirmed = 0;
    std::size_t open = 0;
    std::size_t refuted = 0;
    for (const Trend& trend : own_trends()) {
      for (const ChangePoint& step : trend.change_points)
        (step.is_confirmed ? confirmed : open) += is_in_range(trend, step);
      for (const ChangePoint& step : trend.refuted) refuted += is_in_range(trend, step);
    }
    if (confirmed + open + refuted == 0) return "";
    return fmt::format(
        " Steps in this range: {} confirmed, {} refuted by paired runs, and {} still open.",
        confirmed, refuted, open);
  }

 private:
  using Ids = std::pair<std::string, std::string>;

  [[nodiscard]] std::size_t is_in_range(const Trend& trend, const ChangePoint& step) const {
    return range_.count(trend.points[step.index].commit.id);
  }

  [[nodiscard]] std::vector<Trend> own_trends() const {
    constexpr std::size_t last_commits = 10'000;
    std::vector<Trend> trends =
        history::read_trends(store_, request_.measuring.rules.selection.globs, last_commits);
    std::erase_if(trends, [&](const Trend& trend) { return !recorder_.measures(trend); });
    return trends;
  }

  // One run serves all the trends that want that pair. False if none wants any.
  bool test_the_next_pair(Report& report) {
    const std::vector<Trend> trends = own_trends();
    std::optional<Ids> chosen;
    std::vector<std::pair<const Trend*, double>> steps;
    for (const Trend& trend : trends) {
      for (const ChangePoint& step : trend.change_points) {
        if (step.is_confirmed || is_in_range(trend, step) == 0) continue;
        for (const std::size_t point : step.untested) {
          const Ids ids{trend.points[point - 1].commit.id, trend.points[point].commit.id};
          if (ids != chosen.value_or(ids) ||
              !tried_.emplace(ids, trend.benchmark, trend.metric).second)
            continue;
          chosen = ids;
          steps.emplace_back(&trend, step.size().value_or(0));
        }
      }
    }
    if (!chosen) return false;
    try {
      recorder_.test_steps(
          {repository_.resolve(chosen->first), repository_.resolve(chosen->second)}, steps);
    } catch (const Error& error) {
      add_once(report.remarks.notices, fmt::format("A step at {:.10} could not be tested: {}.",
                                                   chosen->second, error.problem().cause));
    }
    return true;
  }

  const git::Repository& repository_;
  const RecordRequest& request_;
  const history::Store& store_;
  Recorder& recorder_;
  std::set<std::string> range_;
  std::set<std::tuple<Ids, std::string, std::string>> tried_;  // With a benchmark and a metric.
};

}  // namespace

std::string test_steps_in(const std::vector<git::Commit>& line, const git::Repository& repository,
                          const RecordRequest& request, const history::Store& store,
                          Recorder& recorder, Report& report) {
  return StepTester(repository, request, store, recorder, line).run(report);
}

}  // namespace perfgate::app
