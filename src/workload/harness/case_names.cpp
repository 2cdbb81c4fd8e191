#include "workload/harness/case_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/snapshot.hpp"
#include "workload/readings/renames.hpp"

namespace perfgate::workload {
namespace {

constexpr const char* name_fix =
    "have every process report it under one name; give it a fixed name or id if that holds an "
    "address, a time or a random order";

// What differs becomes a *, in whole words.
std::string common_part(const std::string& one, const std::string& other) {
  const auto is_in_a_word = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter);
  };
  auto start = std::ranges::mismatch(one, other).in1;
  while (start != one.begin() && is_in_a_word(start[-1])) --start;
  auto end =
      std::mismatch(one.rbegin(), std::make_reverse_iterator(start), other.rbegin(), other.rend())
          .first.base();
  end = std::find_if_not(end, one.end(), is_in_a_word);
  return std::string(one.begin(), start) + "*" + std::string(end, one.end());
}

config::Renames renames_under(const std::string& prefix, const config::Renames& all) {
  config::Renames own;
  for (const auto& [old, now] : all) {
    if (old.starts_with(prefix) && now.starts_with(prefix))
      own[old.substr(prefix.size())] = now.substr(prefix.size());
  }
  return own;
}

}  // namespace

std::string shown_name(std::string name, const workspace::Site& site) {
  constexpr std::size_t longest = 1000;
  name = replace_all(std::move(name), site.tree.string() + "/", "");
  name = replace_all(std::move(name), site.entry.string() + "/", "");
  return name.size() <= longest ? name
                                : fmt::format("{}...{:.8}", start_of(name), git::hash_text(name));
}

void name_results(CaseRun& own, const std::string& shown, const HarnessProgram& program) {
  const auto rename = [&](Identity& result) {
    if (!program.harness->has_test_cases) {
      result.name = shown;
    } else if (result.context.starts_with(own.shown)) {
      result.context.replace(0, own.shown.size(), shown);
    }
    result.name.insert(0, program.prefix);
  };
  for (Reading& reading : own.run.figures.results.readings) rename(reading.identity);
  for (formats::Absence& absence : own.run.figures.results.absences) rename(absence.identity);
}

bool is_within(const std::string& name, const std::string& parent) {
  return name == parent || name.starts_with(parent + "/") || name.starts_with(parent + " > ");
}

Fault no_result_of(const std::string& name, Side side) {
  return {FaultKind::unreadable,
          side,
          {fmt::format("on {}, {} has a result in some launches and not in others", name_of(side),
                       quote(name)),
           name_fix}};
}

void match_cases(const std::vector<CaseRun>& earlier, std::vector<CaseRun>& later, Side side) {
  std::set<std::string> known;
  for (const CaseRun& each : earlier) known.insert(each.id.name);
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < later.size(); ++i) places[later[i].id.name] = i;
  const bool keeps_places = earlier.size() == later.size();
  std::map<std::string, std::size_t> counts;

  for (std::size_t i = 0; i < earlier.size(); ++i) {
    const CaseRun& old = earlier[i];
    const auto found = places.find(old.id.name);
    if (found == places.end() && (!keeps_places || known.contains(later[i].id.name))) {
      later.push_back(old);
      later.back().run.fault = no_result_of(old.shown, side);
      continue;
    }
    CaseRun& own = later[found == places.end() ? i : found->second];
    if (const Reading* const time = old.time()) {
      (time->iterations == 1 ? own.first_call : own.least_seconds) =
          time->iterations * time->values.front();
      own.has_a_fixed_count = own.time() != nullptr && own.time()->iterations == time->iterations;
    }
    if (found != places.end() || own.shown == old.shown) continue;
    own.varies = true;
    own.shown = common_part(old.shown, own.shown);
    if (const std::size_t count = ++counts[own.shown]; count > 1)
      own.shown += fmt::format(" #{}", count);
  }
}

Subject subject_of(const std::string& shown, const HarnessProgram& program,
                   const config::Benchmark& benchmark) {
  return {benchmark.name + "/" + program.prefix + shown,
          benchmark.name,
          make_metric(program.harness->main_metric, "s"),
          Origin::launches,
          "",
          benchmark.lineage.table};
}

std::vector<PairedCase> pair_cases(Sides<std::vector<CaseRun>>& cases,
                                   const HarnessProgram& program,
                                   const config::Benchmark& benchmark) {
  Sides<std::set<Identity>> names;
  for (const Side side : both_sides) {
    for (const CaseRun& each : cases[side]) names[side].insert({each.shown});
  }
  const auto renamed = renames_between(names, renames_under(program.prefix, benchmark.renames));
  std::map<std::string, CaseRun*> unpaired;  // Base's, by the name that head would have.
  for (CaseRun& each : cases.base) {
    const auto found = renamed.find({each.shown});
    unpaired[found == renamed.end() ? each.shown : found->second.name] = &each;
  }

  std::vector<PairedCase> all;
  const auto add = [&](CaseRun* base, CaseRun* head) {
    PairedCase& paired = all.emplace_back(PairedCase{{base, head}});
    const CaseRun& own = head != nullptr ? *head : *base;
    std::vector<std::string> benchmarks;
    if (program.harness->has_test_cases) {
      const CaseRun& sound = own.time() == nullptr && base != nullptr ? *base : own;
      for (const Reading& reading : sound.run.figures.results.readings)
        add_once(benchmarks, reading.identity.name);
    }
    if (benchmarks.empty()) benchmarks = {own.shown};
    for (const std::string& name : benchmarks)
      paired.subjects.push_back(subject_of(name, program, benchmark));
  };
  for (CaseRun& each : cases.head) {
    const auto partner = unpaired.extract(each.shown);
    add(partner ? partner.mapped() : nullptr, &each);
  }
  for (const auto& [name, each] : unpaired) add(each, nullptr);

  // It may be any of those that head seems to have lost.
  for (const auto& [sides, subjects] : all) {
    if (sides.base != nullptr || !sides.head->varies || unpaired.empty()) continue;
    sides.head->run.fault = {
        FaultKind::unreadable,
        Side::head,
        {fmt::format("the name of {} varies, so it cannot be paired with one of base's",
                     quote(sides.head->shown)),
         name_fix}};
  }
  return all;
}

}  // namespace perfgate::workload
