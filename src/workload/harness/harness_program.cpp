#include "workload/harness/harness_program.hpp"

#include <fmt/format.h>

#include "workload/harness/case_names.hpp"
#include "workload/readings/series_table.hpp"

namespace perfgate::workload {

void HarnessProgram::equip(Runner& runner) const {
  runner.set_variables(variables[runner.side()]);
  if (harness->java_option != nullptr) runner.add_option("JAVA_TOOL_OPTIONS", harness->java_option);
  if (harness->scratch_variable != nullptr) runner.give_scratch_folder(harness->scratch_variable);
  if (!harness->plugin) return;
  const fs::path file = runner.plugins_folder() / harness->plugin->file;
  write_template(harness->plugin->file, file);
  if (harness->plugin->variable != nullptr)
    runner.search_first(harness->plugin->variable, file.parent_path());
}

double HarnessProgram::list(Runner& runner) {
  double quickest = 0;
  const Ask ask = [&](const Arguments& arguments) {
    Answer answer = runner.ask(arguments);
    // A program may refuse its arguments before it has started up.
    if (answer.succeeded && (quickest == 0 || answer.seconds < quickest)) quickest = answer.seconds;
    return answer;
  };
  if (harness == nullptr) harness = &recognise_harness(ask);
  equip(runner);
  listings[runner.side()] = harness->list(ask, program.command);
  return quickest;
}

std::vector<CaseRun> HarnessProgram::cases_in(Run& launch, const Runner& runner) const {
  const Side side = runner.side();
  formats::Results all = std::exchange(launch.figures.results, {});
  const std::set<std::string> listed(listings[side].names.begin(), listings[side].names.end());
  std::vector<CaseRun> cases;
  std::map<std::string, std::size_t> places;
  const auto case_of = [&](Identity& result) -> CaseRun* {
    CaseName id = harness->case_of ? harness->case_of(result, all, listed) : CaseName{result.name};
    if (id.name.empty()) return nullptr;
    const auto [place, is_new] = places.try_emplace(id.name, cases.size());
    if (is_new) {
      cases.push_back({id,
                       shown_name(id.name, runner.site()),
                       {.usage = launch.usage, .crashed = launch.crashed, .turns = launch.turns}});
    }
    result = {shown_name(result.name, runner.site()), shown_name(result.context, runner.site())};
    return &cases[place->second];
  };

  for (Reading& reading : all.readings) {
    if (CaseRun* const own = case_of(reading.identity))
      own->run.figures.results.readings.push_back(std::move(reading));
  }
  for (formats::Absence& absence : all.absences) {
    using Lack = formats::Absence::Kind;
    CaseRun* const own = absence.kind == Lack::ignored ? nullptr : case_of(absence.identity);
    if (own == nullptr) continue;
    if (absence.kind == Lack::failed) {
      own->run.fault = failure_in(absence, side);
      own->says_why = !absence.message.empty();
    }
    own->run.figures.results.absences.push_back(std::move(absence));
  }
  return cases;
}

Fault listing_fault(const std::string& benchmark, Side side, const Problem& problem) {
  return {FaultKind::run_failed, side,
          problem.after(fmt::format("on {}, the benchmarks of {} could not be listed: ",
                                    name_of(side), quote(benchmark)))};
}

}  // namespace perfgate::workload
