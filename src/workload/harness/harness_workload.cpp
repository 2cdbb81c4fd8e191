#include "workload/harness/harness_workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stats/descriptive.hpp"
#include "util/lists.hpp"

namespace perfgate::workload {
namespace {

// They differ, to show names that follow a seed. They are fixed, so that every shard sees the same.
const Randomisation of_a_glance{.seed = "100000001"};
const Randomisation of_the_survey{.seed = "100000002"};

Measured heading_of_a_program(const config::Benchmark& benchmark, const std::string& prefix) {
  Measured heading = heading_of(benchmark);
  heading.is_listed = true;
  if (!prefix.empty()) heading.main.benchmark += "/" + prefix.substr(0, prefix.size() - 1);
  return heading;
}

// A result that had no slice was measured while the other side ran.
bool had_slices(const Run& launch) {
  std::set<Identity> measured;
  for (const Reading& reading : launch.figures.results.readings) measured.insert(reading.identity);
  return launch.turns.benchmarks >= measured.size();
}

}  // namespace

HarnessWorkload::HarnessWorkload(const Task& task, std::unique_ptr<HarnessProgram> program)
    : ProgramWorkload({task.benchmark, program->program, task.output, task.context},
                      heading_of_a_program(task.benchmark, program->prefix)),
      program_(std::move(program)),
      discovery_(task_, *program_, runners_, [this](const Sides<const Request*>& requests) {
        PairSpec spec = of_discovery_;
        for (const Side side : both_sides) {
          spec.sides[side] = requests[side] != nullptr;
          if (spec.sides[side]) requests_[side] = *requests[side];
        }
        if (spec.sides.base && spec.sides.head) spec.overlap = Overlap::two_cores;
        return std::move(take(spec).front());
      }) {
  traits_.is_harness = traits_.is_brief = true;
  for (const Side side : both_sides)
    whole_.is_on[side] = whole_.is_on[side] && program_->is_on[side];
  add_faults(program_->faults, whole_.faults);
}

void HarnessWorkload::list() {
  // What one program's sides lack must not keep `setup` from running for the others.
  Faults of_setup{workspace_.tree(Side::base).fault};
  set_up(task_, runners_, {Side::head, Side::base}, of_setup);
  ProgramWorkload::get_ready({Side::head, Side::base});
  for (const Side side : {Side::head, Side::base}) {
    try {
      runners_[side].vary(of_a_glance);
      if (whole_.can_run(side))
        traits_.start_up_seconds =
            std::max(traits_.start_up_seconds, program_->list(runners_[side]));
    } catch (const Error& error) {
      whole_.faults[side] = listing_fault(whole_.heading.main.benchmark, side, error.problem());
    }
  }
}

Sides<Run> HarnessWorkload::run_watched(const PairSpec& spec) {
  of_discovery_ = spec;
  Sides<Run> runs;
  for (const Side side : spec.order) {
    if (spec.sides[side]) runs[side] = discovery_.glance(side);
  }
  return runs;
}

const std::vector<Found>& HarnessWorkload::discover() {
  list();
  if (!whole_.can_run(Side::base) && !whole_.can_run(Side::head)) return discovery_.found;
  const Harness& harness = *program_->harness;
  traits_.has_a_cpu_clock = harness.timed_part != nullptr;
  if (traits_.has_a_cpu_clock) watching_ = os::Watching::files_and_company;

  const Sides<Run> glances =
      ProgramWorkload::survey({.order = {Side::head, Side::base}, .randomisation = of_a_glance});
  add_faults({glances.base.fault, glances.head.fault}, whole_.faults);
  if (whole_.faults.head) return discovery_.found;
  // A mark is seen by a watch, which some programs cannot bear.
  traits_.has_whole_turns = program_->listings.head.mark.descriptor > 0;
  traits_.takes_turns =
      !traits_.has_whole_turns || (glances.head.file_use && !glances.head.file_use->was_hindered);
  glance_seconds_ = std::max(glances.base.usage.wall_seconds, glances.head.usage.wall_seconds);
  if (traits_.start_up_seconds == 0) traits_.start_up_seconds = glance_seconds_;
  of_discovery_ = {.order = {Side::head, Side::base}, .randomisation = of_the_survey};
  discovery_.choose(traits_.start_up_seconds, glance_seconds_, !workspace_.is_a_trial);
  survey_all(glances);
  if (whole_.faults.head) discovery_.found.clear();

  for (const Found& found : discovery_.found) add_case(found);
  traits_.cases = cases_.size();
  if (!harness.isolates_cases)
    traits_.company = std::max(discovery_.names(Side::head).size(), std::size_t{1});
  return discovery_.found;
}

void HarnessWorkload::survey_all(const Sides<Run>& glances) {
  const std::vector<Subject>& subjects = discovery_.subjects();
  const Context& context = task_.context;
  const auto is_picked = [&](const Subject& each) { return context.selection.picks(each); };
  if (workspace_.is_a_trial || std::ranges::none_of(subjects, is_picked))
    return discovery_.take_the_glances();

  context.progress.status(printable_line(whole_.heading.main.benchmark) + ": surveying its " +
                              count_of(subjects.size(), "benchmark"),
                          std::nullopt);
  const Request request = discovery_.request(Side::head);
  if (can_be_unaffected() && !program_->variables_differ && used_the_same_files() &&
      fits_a_launch(request, *program_->harness) && !program_->harness->isolates_cases) {
    runners_.head.vary(of_the_survey);
    aim(Side::head, request);
    auto run = run_if_unaffected();
    is_unaffected_ = run && discovery_.take_for_both(std::move(*run));
    if (is_unaffected_) return;
  }

  traits_.is_interleaved = std::ranges::any_of(subjects, [&](const Subject& each) {
    return context.policy.rule_for(each).schedule == policy::Schedule::interleaved;
  });
  const bool has_two_cores =
      context.may_use_two_cores && host_.cores().size() > 1 && host_.core_quota() >= 2;
  // An interpreter's threads are mostly helpers that sleep.
  const auto keeps_to_itself = [&](const Run& run) {
    return run.file_use &&
           (!run.file_use->had_peers || (program_->harness->plugin && !run.usage.was_parallel()));
  };
  add_faults(discovery_.survey(
                 has_two_cores &&
                     pairs_that_fit({glances.base.usage.peak_bytes, glances.head.usage.peak_bytes},
                                    host_.free_memory()) >= 1 &&
                     keeps_to_itself(glances.base) && keeps_to_itself(glances.head) &&
                     !findings_.writes_a_shared_file && !traits_.is_interleaved &&
                     !traits_.prepares_each_launch && !traits_.has_a_service &&
                     !traits_.needs_whole_allocation,
                 !findings_.works_alone || !findings_.leaves_files_alone),
             whole_.faults);
}

void HarnessWorkload::add_case(const Found& found) {
  const Pacer& pacer = discovery_.pacer();
  const auto& [base, head] = found.sides;
  Case next{.heading = whole_.heading,
            .is_on = {base.has_value(), head.has_value()},
            .faults = whole_.faults,
            .notes = found.notes,
            .way = {head && head->varies, pacer.is_always_long(found.pace)},
            .brief_seconds = pacer.seconds_of(found.pace, pacer.length_of(found.pace, {}, true, 2)),
            .long_seconds = pacer.seconds_of(
                found.pace, pacer.length_of(found.pace, {.is_long = true}, false, 1)),
            .horizon = found.pace.horizon,
            .is_unaffected = is_unaffected_};
  next.heading.main = found.subjects.front();
  for (const Side side : both_sides) {
    const auto& own = found.sides[side];
    if (!own) continue;
    ids_[side][own->id.name] = cases_.size();
    if (own->run.fault) next.faults[side] = own->run.fault;
    next.kin = own->id.kin;
  }
  next.kin += pacer.kin_of(found.pace);
  // Turns keep in step only if both sides have the same cases.
  if (traits_.has_whole_turns && !base) next.kin += " added";
  if (base && head && base->shown != head->shown)
    next.notes.push_back("Base calls it " + quote(base->shown) + ".");
  if (next.way.is_whole)
    next.notes.emplace_back(
        "A part of its name varies, so it is known by its place in the program.");
  cases_.push_back(std::move(next));
}

Run HarnessWorkload::adopt(CaseRun own, CaseId id) const {
  const auto& [base, head] = discovery_.found[id].sides;
  name_results(own, (head ? head : base).value_or(own).shown, *program_);
  Figures& figures = own.run.figures;
  if (traits_.has_a_cpu_clock) figures.timed_part = program_->harness->timed_part(figures.results);
  return std::move(own.run);
}

Sides<Run> HarnessWorkload::survey(const PairSpec& spec) {
  const CaseId id = spec.cases.front();
  Sides<Run> runs;
  for (const Side side : both_sides) {
    if (const auto& own = discovery_.found[id].sides[side]) runs[side] = adopt(*own, id);
  }
  return runs;
}

Request HarnessWorkload::request_for(Side side, const PairSpec& spec) const {
  const std::vector<CaseName>& names = discovery_.names(side);
  std::vector<bool> is_asked(cases_.size());
  for (const CaseId id : spec.cases) is_asked[id] = true;

  Request request;
  std::vector<std::optional<CaseId>> ids;
  for (const CaseName& name : names) {
    const auto known = ids_[side].find(name.name);
    const auto id = known == ids_[side].end() ? std::nullopt : std::optional(known->second);
    if (id ? cases_[*id].faults[side] || !(is_asked[*id] || spec.way.is_whole) : !spec.way.is_whole)
      continue;
    request.cases.push_back(name);
    ids.push_back(id);
  }
  request.runs_all = discovery_.runs_all(side) && request.cases.size() == names.size();
  // Where the names are too many, those nearest before the last that is asked for are kept.
  const auto is_needed = [&](const std::optional<CaseId>& id) { return id && is_asked[*id]; };
  for (std::size_t place = 0; !fits_a_launch(request, *program_->harness) && place < ids.size();) {
    const std::size_t next = is_needed(ids.back()) ? place : ids.size() - 1;
    if (is_needed(ids[next])) {
      ++place;
      continue;
    }
    ids.erase(ids.begin() + static_cast<std::ptrdiff_t>(next));
    request.cases.erase(request.cases.begin() + static_cast<std::ptrdiff_t>(next));
  }

  const std::size_t count = spec.way.is_whole ? traits_.company : spec.cases.size();
  const bool counts_long_turns =
      spec.way.is_long && spec.overlap == Overlap::slices && program_->harness->takes_counts;
  for (const std::optional<CaseId>& id : ids) {
    const Pace& pace = discovery_.found[id.value_or(spec.cases.front())].pace;
    const Length& own = request.lengths.emplace_back(
        counts_long_turns ? discovery_.pacer().of_long_turns(pace)
                          : discovery_.pacer().length_of(pace, spec.way, spec.is_briefest, count));
    Length& all = request.length;
    if (request.lengths.size() == 1) all = {.iterations = own.iterations, .rounds = own.rounds};
    if (all.iterations != own.iterations) all.iterations = 0;
    all.rounds = std::min(all.rounds, own.rounds);
    if (!is_needed(id)) continue;
    all.seconds = std::max(all.seconds, own.seconds);
    all.warm_up_rounds = std::max(all.warm_up_rounds, own.warm_up_rounds);
  }
  return request;
}

void HarnessWorkload::aim(Side side, const Request& request) {
  const Listing& listing = program_->listings[side];
  const std::string title =
      request.cases.size() == 1
          ? subject_of(shown_name(request.cases.front().name, runners_[side].site()), *program_,
                       task_.benchmark)
                .benchmark
          : "";
  runners_[side].narrow({program_->harness->arguments(request, listing, task_.program.command),
                         program_->harness->name, listing.seed_option, title});
}

os::Launch HarnessWorkload::launch(Side side, const PairSpec& spec) {
  if (!spec.cases.empty()) requests_[side] = request_for(side, spec);
  const Request& request = requests_[side];
  aim(side, request);
  os::Launch next = ProgramWorkload::launch(side, spec);
  // `timeout` is that of one case.
  if (const auto cases = static_cast<double>(request.cases.size()); cases > 1)
    next.timeout += 4 * (cases * request.length.seconds +
                         program_->harness->fewest_iterations * glance_seconds_);
  if (spec.overlap == Overlap::slices) {
    const fs::path folder = runners_[side].temporary_folder() / "perfgate-turns";
    next.turns = {folder, program_->listings[side].mark, spec.core};
    if (!traits_.has_whole_turns) next.environment["PERFGATE_TURNS"] = folder;
  }
  if (const auto equip = program_->harness->equip) equip(next, request, runners_.head);
  return next;
}

std::vector<Run> HarnessWorkload::read(Side side, const PairSpec& spec, os::Finished finished) {
  const os::TurnsTaken turns = finished.turns;
  std::vector<Run> runs = ProgramWorkload::read(side, spec, std::move(finished));
  if (spec.cases.empty()) return runs;
  Run launch = std::move(runs.front());
  launch.turns = turns;
  if (!had_slices(launch)) launch.turns = {};

  std::vector<CaseRun> parts = program_->cases_in(launch, runners_[side]);
  const std::vector<CaseName>& all = discovery_.names(side);
  const bool keeps_places = requests_[side].runs_all && parts.size() == all.size();
  std::map<CaseId, CaseRun*> by_id;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    auto known = ids_[side].find(parts[place].id.name);
    if (known != ids_[side].end()) {
      by_id[known->second] = &parts[place];
    } else if (keeps_places && (known = ids_[side].find(all[place].name)) != ids_[side].end()) {
      by_id.try_emplace(known->second, &parts[place]);
    }
  }
  const bool says_which = std::ranges::any_of(
      spec.cases, [&](CaseId id) { return by_id.contains(id) && by_id[id]->run.fault; });
  if (launch.fault && requests_[side].cases.size() > 1) {
    launch.fault->problem.cause +=
        ", in one launch of " + first_few(quote_each(requests_[side].names()));
  }

  runs.clear();
  for (const CaseId id : spec.cases) {
    Run& run = runs.emplace_back(by_id.contains(id) ? adopt(std::move(*by_id[id]), id) : Run());
    if (program_->harness->warm_up == Harness::WarmUp::found &&
        (spec.way.is_long || task_.program.min_sample_time))
      average_rounds(run.figures.results);
    const auto& surveyed = discovery_.found[id].sides[side];
    if (!surveyed || cases_[id].faults[side]) continue;
    if (launch.fault && (!says_which || (run.fault && !by_id[id]->says_why))) {
      run = {.fault = launch.fault,
             .crashed = launch.crashed,
             .is_fault_shared = !says_which && spec.cases.size() > 1};
    } else if (!run.fault && surveyed->time() != nullptr && run.figures.results.readings.empty()) {
      run.fault = no_result_of(cases_[id].heading.main.benchmark, side);
    }
    if (spec.cases.size() == 1) run.file_use = std::move(launch.file_use);
  }
  return runs;
}

// Where the whole program is affected, a file of it may not be. Cases that have no file may depend
// on all before them.
void HarnessWorkload::spare_what_is_unaffected() {
  const char* const separator = program_->harness->file_separator;
  const bool are_apart = separator != nullptr || program_->harness->isolates_cases;
  std::map<std::string, std::vector<CaseId>> parts;
  std::vector<std::string> order;
  for (CaseId id = 0; id < cases_.size(); ++id) {
    const auto& head = discovery_.found[id].sides.head;
    if (!head || cases_[id].faults.head) continue;
    const std::string part =
        head->shown.substr(0, separator ? head->shown.find(separator) : std::string::npos);
    if (!parts.contains(part)) order.push_back(part);
    parts[part].push_back(id);
  }
  spared_.emplace();
  if (!can_be_unaffected() || program_->variables_differ ||
      (order.size() < 2 && !used_the_same_files()))
    return;

  // Most changes affect them all.
  std::ptrdiff_t tries_left = are_apart ? 2 : 1;
  for (auto part = order.begin(); part != order.end() && tries_left > 0; ++part) {
    const auto try_out = [&](const std::vector<CaseId>& cases) {
      aim(Side::head, request_for(Side::head, {.cases = cases}));
      return run_if_unaffected();
    };
    // One case shows most changes sooner.
    const std::vector<CaseId>& own = parts[*part];
    auto run = own.size() == 1 || !spared_->empty() || try_out({own.front()}) ? try_out(own)
                                                                              : std::nullopt;
    tries_left += !run ? -1 : are_apart ? 1 : 0;
    if (!run) continue;
    for (const CaseRun& each : program_->cases_in(*run, runners_.head)) {
      const auto id = ids_.head.find(each.id.name);
      if (id != ids_.head.end() && contains(own, id->second) && survey_bears_out(each, id->second))
        spared_->insert(id->second);
    }
  }
}

// A case may yet owe its time to what another file left behind.
bool HarnessWorkload::survey_bears_out(const CaseRun& apart, CaseId id) const {
  constexpr double leeway = 2;
  const auto& [base, head] = discovery_.found[id].sides;
  if (!base || !head) return false;
  const std::vector<Reading>& surveyed = head->run.figures.results.readings;
  Subject subject = cases_[id].heading.main;
  // With no factor, each gated metric has its own threshold.
  const auto is_no_worse = [&](const CaseRun& than, std::optional<double> factor) {
    return std::ranges::equal(
        surveyed, than.run.figures.results.readings,
        [&](const Reading& own, const Reading& theirs) {
          subject.metric = own.metric;
          const policy::Rule rule = task_.context.policy.rule_for(subject);
          return rule.action != Action::fail || rule.better != Direction::lower ||
                 stats::median(own.values) <=
                     factor.value_or(1 + rule.threshold) * stats::median(theirs.values);
        });
  };
  return is_no_worse(*base, std::nullopt) && is_no_worse(apart, leeway);
}

bool HarnessWorkload::proves_unaffected(CaseId id) {
  if (is_unaffected_) return true;
  if (!spared_) spare_what_is_unaffected();
  return spared_ && spared_->contains(id);
}

Recording HarnessWorkload::profile(CaseId id, const Conduct& conduct) {
  const Length length =
      discovery_.pacer().of_a_profile(discovery_.found[id].pace, conduct.way.is_long);
  const bool fixes_its_work = !conduct.way.is_whole && program_->listings.base.can_fix_iterations &&
                              program_->listings.head.can_fix_iterations;
  for (const Side side : both_sides) {
    Request request = request_for(side, {.cases = {id}, .way = conduct.way});
    if (!conduct.way.is_whole) request.lengths = {request.length = length};
    request.fixes_its_work = fixes_its_work;
    aim(side, request);
  }
  Recording recording = ProgramWorkload::profile(id, conduct);
  recording.fixes_its_work = fixes_its_work;
  if (conduct.way.is_whole)
    recording.notes.emplace_back(
        "It needs the other benchmarks of its program, so they are in its profile too.");
  return recording;
}

}  // namespace perfgate::workload
