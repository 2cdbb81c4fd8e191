#include "workload/harness/survey.hpp"

#include <algorithm>

#include "workload/harness/case_names.hpp"

namespace perfgate::workload {

bool fits_a_launch(const Request& request, const Harness& harness) {
  constexpr std::size_t most_bytes = 24'000;
  std::size_t bytes = 0;
  for (const CaseName& each : request.cases) bytes += start_of(each.name).size() + 4;
  return bytes <= most_bytes || request.runs_all || harness.plugin;
}

Survey::Survey(const HarnessProgram& program, const Runner& runner, Launch launch,
               std::vector<CaseRun>& cases)
    : program_(program), runner_(runner), launch_(std::move(launch)), cases_(cases) {
  for (std::size_t i = 0; i < cases.size(); ++i) places_[cases[i].id.name] = i;
}

void Survey::keep(CaseRun found) {
  const auto [place, is_new] = places_.try_emplace(found.id.name, cases_.size());
  if (is_new) return cases_.push_back(std::move(found));
  cases_[place->second].run = std::move(found.run);
}

bool Survey::run_in_parts(const Request& request, std::size_t size) {
  bool has_failed = false;
  for (std::span rest(request.cases); !rest.empty();) {
    const auto some = rest.first(std::min(size, rest.size()));
    has_failed = run({.cases = {some.begin(), some.end()}, .length = request.length}) || has_failed;
    rest = rest.subspan(some.size());
  }
  return has_failed;
}

bool Survey::run(const Request& request) {
  return fits_a_launch(request, *program_.harness)
             ? take(request, launch_(request))
             : run_in_parts(request, (request.cases.size() + 1) / 2);
}

bool Survey::take(const Request& request, Run launch) {
  whole.usage.wall_seconds += launch.usage.wall_seconds;
  whole.usage.cpu_seconds += launch.usage.cpu_seconds;
  whole.usage.peak_bytes = std::max(whole.usage.peak_bytes, launch.usage.peak_bytes);
  if (!std::exchange(has_launched_, true) || !launch.file_use) {
    whole.file_use = std::move(launch.file_use);
  } else if (whole.file_use) {
    whole.file_use->add(*launch.file_use);
  }

  std::vector<CaseRun> found = program_.cases_in(launch, runner_);
  const bool says_which =
      std::ranges::any_of(found, [](const CaseRun& each) { return each.run.fault.has_value(); });
  if (!launch.fault || says_which) {
    Request rest{.length = request.length};
    for (const CaseName& asked : launch.fault ? request.cases : std::vector<CaseName>()) {
      const auto is_its = [&](const CaseRun& each) { return is_within(each.id.name, asked.name); };
      if (std::ranges::none_of(found, is_its)) rest.cases.push_back(asked);
    }
    for (CaseRun& each : found) {
      // Its last lines say more.
      if (!each.says_why) {
        const auto alone = launch_({.cases = {each.id}, .length = request.length}).fault;
        if (alone) each.run.fault = alone;
      }
      keep(std::move(each));
    }
    if (!rest.cases.empty() && rest.cases.size() < request.cases.size()) run(rest);
    return says_which;
  }

  if (request.cases.size() > 1 && launch.fault->kind == FaultKind::timeout) {
    // Each step of a search would cost a timeout. It may also be that they only add up to one.
    const double before = whole.usage.wall_seconds;
    if (run_in_parts(request, 1)) return true;
    if (whole.usage.wall_seconds - before > launch.usage.wall_seconds / 2) return false;
  } else if (!request.cases.empty() && blame_a_case(request, launch)) {
    return true;
  }
  whole.fault = std::move(launch.fault);
  return true;
}

// A case may need those before it, to work or to fail. So this looks for the fewest from the start
// that fail.
bool Survey::blame_a_case(const Request& request, Run failed) {
  const auto first = [&](std::size_t count) {
    const auto some = std::span(request.cases).first(count);
    return launch_({.cases = {some.begin(), some.end()}, .length = request.length});
  };
  const std::size_t all = request.cases.size();
  std::size_t good = 0;
  std::size_t bad = all == 1 ? 1 : all + 1;
  for (std::size_t count = 1; bad - good > 1; count = (good + bad) / 2) {
    Run run = first(count);
    (run.fault ? bad : good) = count;
    if (run.fault) failed = std::move(run);
  }
  if (bad > all) return false;

  const CaseName& id = request.cases[bad - 1];
  const std::string shown = shown_name(id.name, runner_.site());
  if (Run alone = bad > 1 ? launch_({.cases = {id}, .length = request.length}) : failed;
      alone.fault) {
    failed = std::move(alone);
  } else if (failed.fault) {
    failed.fault->problem.cause += ", when " + quote(shown) + " follows the benchmarks before it";
  }
  keep({id, shown, {.fault = std::move(failed.fault), .crashed = failed.crashed}});
  Request rest{.cases = request.cases, .length = request.length};
  rest.cases.erase(rest.cases.begin() + static_cast<std::ptrdiff_t>(bad - 1));
  if (!rest.cases.empty()) run(rest);
  return true;
}

}  // namespace perfgate::workload
