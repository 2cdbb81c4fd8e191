#include "workload/harness/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfgate::workload {
namespace {

bool has_failed(const CaseRun& each) {
  return each.run.fault.has_value();
}

}  // namespace

Discovery::Discovery(const Task& task, HarnessProgram& program, const Sides<Runner>& runners,
                     Launch launch)
    : task_(task),
      program_(program),
      runners_(runners),
      launch_(std::move(launch)),
      selection_{task.context.selection.globs, task.context.selection.excluded} {}

Survey Discovery::survey_of(Side side, std::vector<CaseRun>& cases) const {
  const auto launch = [this, side](const Request& request) {
    Sides<const Request*> requests;
    requests[side] = &request;
    return std::move(launch_(requests)[side]);
  };
  return {program_, runners_[side], launch, cases};
}

bool Discovery::may_hold_a_pick(const std::string& name, Side side) const {
  std::string shown = shown_name(name, runners_[side].site());
  const auto& renames = task_.benchmark.renames;
  if (side == Side::base && renames.contains(program_.prefix + shown)) return true;
  const Subject subject = subject_of(shown, program_, task_.benchmark);
  const Harness& harness = *program_.harness;
  return !selection_.excludes_all_under(subject.benchmark) &&
         (harness.has_test_cases || selection_.picks(subject) ||
          (harness.case_of != nullptr && selection_.may_pick_under(subject.benchmark)));
}

Run Discovery::run_by_kin(Side side, const Request& request, std::vector<CaseRun>& cases) const {
  Survey survey = survey_of(side, cases);
  std::map<std::string, Request> launches;
  for (const CaseName& each : request.cases)
    launches.try_emplace(each.kin, Request{.length = request.length})
        .first->second.cases.push_back(each);
  if (request.runs_all) launches = {{"", request}};
  for (const auto& [kin, each] : launches) survey.run(each);
  return std::move(survey.whole);
}

Run Discovery::glance(Side side) {
  const Listing& listing = program_.listings[side];
  const Harness& harness = *program_.harness;
  names_[side].clear();
  for (const std::string& name : listing.names) {
    if (may_hold_a_pick(name, side)) names_[side].push_back({name});
  }
  const bool has_all = names_[side].size() == listing.names.size();
  if (side == Side::head && !has_all) program_.has_unlisted_cases = true;
  runs_all_[side] = has_all && !harness.has_test_cases && !harness.isolates_cases;
  glanced_[side].clear();
  if (listing.has_names && names_[side].empty()) return {.file_use = os::FileUse()};
  Run whole =
      run_by_kin(side, {.cases = names_[side], .runs_all = runs_all_[side]}, glanced_[side]);
  if (harness.has_test_cases || whole.fault || runs_all_[side]) return whole;

  // One that was asked for and is not there has another name by now, and must not be lost.
  std::set<std::string> seen;
  for (const CaseRun& each : glanced_[side]) seen.insert(each.id.name);
  for (const CaseName& each : names_[side]) {
    if (harness.case_of != nullptr || seen.contains(each.name)) continue;
    const std::string shown = shown_name(each.name, runners_[side].site());
    glanced_[side].push_back({each, shown, {no_result_of(shown, side)}});
  }
  return whole;
}

// What a failure hid on one side must run there or fail, and not pass as added or removed.
void Discovery::find_hidden_cases(Side side) {
  std::vector<CaseRun>& own = glanced_[side];
  std::vector<CaseRun> failures;
  std::ranges::copy_if(own, std::back_inserter(failures), has_failed);
  const auto has = [&](const std::string& shown) {
    return std::ranges::count(own, shown, &CaseRun::shown) > 0;
  };
  for (const CaseRun& failure : failures) {
    const bool has_siblings =
        program_.harness->case_of != nullptr && !program_.harness->has_test_cases;
    const std::string parent =
        failure.shown.substr(0, has_siblings ? failure.shown.find('/') : std::string::npos);
    bool is_a_parent = false;
    for (const CaseRun& theirs : glanced_[other(side)]) {
      if (!is_within(theirs.shown, parent) || has(theirs.shown)) continue;
      is_a_parent = is_a_parent || is_within(theirs.shown, failure.shown);
      std::vector<CaseRun> alone;
      if (has_siblings) survey_of(side, alone).run({.cases = {theirs.id}});
      const auto same = std::ranges::find(alone, theirs.shown, &CaseRun::shown);
      own.push_back(same != alone.end() ? *same
                                        : CaseRun{theirs.id, theirs.shown, {failure.run.fault}});
    }
    // One of its own cases then has the fault.
    const auto stands_for_it = [&](const CaseRun& each) {
      return has_failed(each) && each.shown != failure.shown &&
             is_within(each.shown, failure.shown);
    };
    if (is_a_parent && std::ranges::any_of(own, stands_for_it))
      std::erase_if(own, [&](const CaseRun& each) { return each.shown == failure.shown; });
  }
}

bool Discovery::is_wanted(const PairedCase& each) const {
  const auto has_a_benchmark = [](const CaseRun* run) { return run && run->time() != nullptr; };
  return (!program_.harness->has_test_cases || has_a_benchmark(each.sides.base) ||
          has_a_benchmark(each.sides.head)) &&
         std::ranges::any_of(each.subjects,
                             [&](const Subject& one) { return selection_.picks(one); });
}

void Discovery::choose(double start_up_seconds, double glance_seconds, bool will_survey) {
  for (const Side side : both_sides) find_hidden_cases(side);
  Sides<std::set<std::string>> unwanted;
  std::vector<std::string> broken_tests;
  for (const PairedCase& each : pair_cases(glanced_, program_, task_.benchmark)) {
    const bool wanted = is_wanted(each);
    // A failure that both sides have may be the glance's doing, so it is for the survey to judge.
    const auto is_excusable = [](const CaseRun* own) {
      return own == nullptr ||
             (own->run.fault && own->run.fault->kind == FaultKind::run_failed && !own->run.crashed);
    };
    if (wanted && will_survey && program_.harness->case_of == nullptr &&
        each.sides.head != nullptr && is_excusable(each.sides.head) &&
        is_excusable(each.sides.base)) {
      for (CaseRun* const own : {each.sides.base, each.sides.head}) {
        if (own != nullptr) own->run.fault.reset();
      }
    }
    for (const Side side : both_sides) {
      const CaseRun* const own = each.sides[side];
      if (own != nullptr && (!wanted || has_failed(*own))) unwanted[side].insert(own->id.name);
      if (own != nullptr && wanted && has_failed(*own)) failed_[side].push_back(*own);
    }
    const CaseRun* const head = each.sides.head;
    if (head == nullptr) continue;
    if (wanted) {
      subjects_.insert(subjects_.end(), each.subjects.begin(), each.subjects.end());
    } else if (!program_.harness->has_test_cases || head->time() != nullptr) {
      program_.has_unlisted_cases = true;
    } else if (has_failed(*head)) {
      broken_tests.push_back(quote(head->shown));
    }
  }
  if (!broken_tests.empty()) {
    program_.remarks.notices.push_back(
        fmt::format("{}: {} failed, and ran no benchmark on either side.", task_.benchmark.name,
                    first_few(broken_tests)));
  }

  for (const Side side : both_sides) {
    std::erase_if(glanced_[side],
                  [&](const CaseRun& each) { return unwanted[side].contains(each.id.name); });
    runs_all_[side] = runs_all_[side] && unwanted[side].empty();
    std::erase_if(names_[side], [&](const CaseName& each) {
      return !program_.harness->has_test_cases || unwanted[side].contains(each.name);
    });
    if (program_.harness->has_test_cases) continue;
    for (const CaseRun& each : glanced_[side]) names_[side].push_back(each.id);
  }
  double set_up_seconds =
      program_.harness->isolates_cases ? 0 : glance_seconds - 2 * start_up_seconds;
  for (const CaseRun& each : glanced_.head)
    set_up_seconds -= each.time() != nullptr ? each.time()->values.front() : 0;
  pacer_.emplace(program_, std::max<std::size_t>(glanced_.head.size(), 1), start_up_seconds,
                 set_up_seconds);
}

Request Discovery::request(Side side) const {
  return {.cases = names_[side], .length = pacer_->of_the_survey(), .runs_all = runs_all_[side]};
}

// A time by another clock may be that of a device, which the two would share.
bool Discovery::can_run_at_once(const Request& request) const {
  const Harness& harness = *program_.harness;
  const auto has_another_clock = [&](const CaseRun& each) {
    return each.time() != nullptr && !harness.plugin && harness.timed_part != nullptr &&
           !harness.timed_part(each.run.figures.results);
  };
  const auto is_of_the_first_kin = [&](const CaseName& each) {
    return each.kin == request.cases.front().kin;
  };
  return !request.cases.empty() && fits_a_launch(request, harness) &&
         (request.runs_all || std::ranges::all_of(request.cases, is_of_the_first_kin)) &&
         std::ranges::none_of(glanced_.head, has_another_clock);
}

Discovery::Flaw Discovery::flaw_in(Run launch, const Request& request, Side side) const {
  const std::vector<CaseRun> cases = program_.cases_in(launch, runners_[side]);
  if (launch.fault || std::ranges::any_of(cases, has_failed)) return Flaw::failure;
  const std::vector<std::string> names = request.names();
  const std::set<std::string> asked(names.begin(), names.end());
  const auto has_a_time = [](const CaseRun& each) { return each.time() != nullptr; };
  const auto should_have_one = [&](const CaseRun& each) {
    return has_a_time(each) && asked.contains(each.id.name);
  };
  return std::ranges::count_if(cases, has_a_time) <
                 std::ranges::count_if(glanced_[side], should_have_one)
             ? Flaw::skip
             : Flaw::none;
}

// A side may fail or skip a benchmark because of what the other holds. Where two copies have little
// to clash over, a failure of head that does not recur is its own.
std::optional<Sides<Run>> Discovery::run_at_once(const Sides<Request>& requests,
                                                 bool may_clash) const {
  if (!can_run_at_once(requests.base) || !can_run_at_once(requests.head)) return std::nullopt;
  const auto flaws_in = [&](const Sides<Run>& runs) {
    return std::pair(flaw_in(runs.base, requests.base, Side::base),
                     flaw_in(runs.head, requests.head, Side::head));
  };
  constexpr std::pair flawless(Flaw::none, Flaw::none);
  Sides<Run> runs = launch_({&requests.base, &requests.head});
  const auto flaws = flaws_in(runs);
  const bool stands =
      flaws == flawless || (flaws == std::pair(Flaw::none, Flaw::failure) && !may_clash &&
                            flaws_in(launch_({&requests.base, &requests.head})) == flawless);
  return stands ? std::optional(std::move(runs)) : std::nullopt;
}

Faults Discovery::survey(bool sides_run_at_once, bool may_clash) {
  Sides<Request> requests;
  std::optional<Sides<Run>> at_once;
  const auto begin = [&](Sides<Request> next) {
    requests = std::move(next);
    at_once = sides_run_at_once ? run_at_once(requests, may_clash) : std::nullopt;
    sides_run_at_once = at_once.has_value();
  };
  const auto gather = [&](Side side, std::vector<CaseRun>& into) {
    if (!at_once) return run_by_kin(side, requests[side], into).fault;
    Survey survey = survey_of(side, into);
    survey.take(requests[side], std::move((*at_once)[side]));
    return survey.whole.fault;
  };

  sides_run_at_once = sides_run_at_once && !glanced_.base.empty() && !glanced_.head.empty();
  begin({request(Side::base), request(Side::head)});
  Faults faults;
  Sides<std::vector<CaseRun>> cases;
  std::set<std::string> again;
  for (const Side side : {Side::head, Side::base}) {
    if (glanced_[side].empty() || faults.head) continue;
    faults[side] = gather(side, cases[side]);
    match_cases(glanced_[side], cases[side], side);
    if (faults[side]) cases[side].clear();
    for (const CaseRun& each : cases[side]) {
      if (!each.varies && pacer_->needs_a_second_survey(each)) again.insert(each.shown);
    }
  }
  Sides<Request> seconds;
  for (const Side side : both_sides) {
    seconds[side].length = pacer_->of_a_second_survey();
    for (const CaseRun& each : cases[side]) {
      if (again.contains(each.shown) && !has_failed(each)) seconds[side].cases.push_back(each.id);
    }
  }
  begin(std::move(seconds));
  // Any failure but a crash of head alone may be for want of the other cases.
  bool has_base_failed = false;
  for (const Side side : both_sides) {
    std::vector<CaseRun> longer;
    const auto fault = gather(side, longer);
    if (side == Side::base) has_base_failed = fault || std::ranges::any_of(longer, has_failed);
    const bool is_heads_own = side == Side::head && !has_base_failed;
    if (fault && is_heads_own) faults.head = fault;
    for (CaseRun& each : longer) {
      const auto own = std::ranges::find(cases[side], each.shown, &CaseRun::shown);
      if (own != cases[side].end() &&
          (has_failed(each) ? is_heads_own && each.run.crashed : each.time() != nullptr))
        own->run = std::move(each.run);
    }
  }
  finish(std::move(cases), again);
  return faults;
}

bool Discovery::take_for_both(Run launch) {
  std::vector<CaseRun> head = program_.cases_in(launch, runners_.head);
  const auto are_alike = [&](const std::vector<CaseRun>& glanced) {
    return std::ranges::equal(head, glanced, {}, &CaseRun::shown, &CaseRun::shown);
  };
  if (!are_alike(glanced_.base) || !are_alike(glanced_.head) ||
      std::ranges::any_of(head, has_failed))
    return false;
  match_cases(glanced_.head, head, Side::head);
  std::vector<CaseRun> base = head;
  for (std::size_t i = 0; i < base.size(); ++i) base[i].id = glanced_.base[i].id;
  finish({std::move(base), std::move(head)}, {});
  return true;
}

void Discovery::take_the_glances() {
  finish(glanced_, {});
}

void Discovery::finish(Sides<std::vector<CaseRun>> cases,
                       const std::set<std::string>& surveyed_again) {
  for (const Side side : both_sides) {
    runs_all_[side] = runs_all_[side] && std::ranges::none_of(cases[side], has_failed);
    if (!program_.harness->has_test_cases) {
      names_[side].clear();
      for (const CaseRun& each : cases[side]) names_[side].push_back(each.id);
    }
    cases[side].insert(cases[side].end(), failed_[side].begin(), failed_[side].end());
  }
  for (PairedCase& each : pair_cases(cases, program_, task_.benchmark)) {
    const bool has_a_fault = each.sides.head != nullptr && has_failed(*each.sides.head);
    if (!is_wanted(each) && !(has_a_fault && program_.harness->has_test_cases)) continue;
    Found& next = found.emplace_back(Found{.subjects = std::move(each.subjects)});
    for (const Side side : both_sides) {
      if (each.sides[side] == nullptr) continue;
      CaseRun& own = next.sides[side].emplace(std::move(*each.sides[side]));
      pacer_->learn_from(own, surveyed_again.contains(own.shown), next.pace, next.notes);
    }
  }
}

}  // namespace perfgate::workload
