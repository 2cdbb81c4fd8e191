#include "policy/verdict/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "policy/verdict/acceptance.hpp"
#include "policy/verdict/conclusion.hpp"

namespace perfgate::policy {
namespace {

// The reports of one suite, in the order of their shards.
using Parts = std::vector<SavedReport>;

SuiteFacts facts_of(const SavedReport& saved) {
  return saved.report.suite.value_or(SuiteFacts());
}

std::string title_of(const SavedReport& saved) {
  return quote(saved.file) +
         (saved.report.is_a_part() ? " (shard " + facts_of(saved).shard.text() + ")" : "");
}

void check_is_a_gate(const SavedReport& saved) {
  const Report& report = saved.report;
  if (report.explanation || report.bisection || !report.summary.empty() ||
      std::ranges::any_of(report.results,
                          [](const Result& each) { return each.noise.has_value(); }))
    throw Error(quote(saved.file) + " holds no verdict on a change, to merge or to accept",
                "give only reports of 'compare', 'versus' or 'judge'");
}

// Such a run does not say which suite it belongs to.
void check_had_begun(const SavedReport& saved) {
  const Report& report = saved.report;
  if (report.problem && report.results.empty() && facts_of(saved).terms.empty())
    throw Error(report.problem->after(title_of(saved) + " has no results: "));
}

void check_same_change(const SavedReport& one, const SavedReport& two) {
  const Sides<Source>& ours = one.report.sources;
  const Sides<Source>& theirs = two.report.sources;
  const auto commits = [](const Sides<Source>& both) {
    return both.head.commit.empty()
               ? std::string("no commits")
               : fmt::format("{:.10}..{:.10}", both.base.commit, both.head.commit);
  };
  const bool have_same_ids =
      ours.base.commit == theirs.base.commit && ours.head.commit == theirs.head.commit;
  const std::string change = facts_of(one).change;
  const std::string other_change = facts_of(two).change;
  if (change.empty() || other_change.empty() ? have_same_ids : change == other_change) return;
  throw Error(have_same_ids
                  ? fmt::format("{} and {} measured different edits", title_of(one), title_of(two))
                  : fmt::format("{} compares {}, and {} compares {}", title_of(two),
                                commits(theirs), title_of(one), commits(ours)),
              "give only the reports of one change, and remove those of earlier runs");
}

std::vector<Parts> by_suite(std::vector<SavedReport> reports) {
  std::vector<Parts> suites;
  for (SavedReport& saved : reports) {
    const SuiteFacts facts = facts_of(saved);
    const auto same = std::ranges::find_if(suites, [&](const Parts& parts) {
      const SuiteFacts theirs = facts_of(parts.front());
      return !facts.terms.empty() && facts.terms == theirs.terms &&
             facts.shard.count == theirs.shard.count;
    });
    (same == suites.end() ? suites.emplace_back() : *same).push_back(std::move(saved));
  }
  for (Parts& parts : suites) {
    std::ranges::stable_sort(parts, {},
                             [](const SavedReport& each) { return facts_of(each).shard.number; });
  }
  return suites;
}

void check_none_repeats(const Parts& parts) {
  const auto repeated = std::ranges::adjacent_find(
      parts, {}, [](const SavedReport& each) { return facts_of(each).shard.number; });
  if (repeated == parts.end()) return;
  throw Error(fmt::format("{} is repeated: {} and {} both hold it",
                          repeated->report.is_a_part() ? "shard " + facts_of(*repeated).shard.text()
                                                       : "a run",
                          quote(repeated->file), quote(repeated[1].file)),
              "give each once");
}

void check_none_is_missing(const Parts& parts, const std::vector<Parts>& suites) {
  const SuiteFacts facts = facts_of(parts.front());
  std::vector<std::string> missing;
  auto next = parts.begin();
  for (Shard shard{1, facts.shard.count}; shard.is_valid(); ++shard.number) {
    if (next != parts.end() && facts_of(*next).shard.number == shard.number) {
      ++next;
    } else {
      missing.push_back(shard.text());
    }
  }
  if (missing.empty()) return;
  const bool is_one = missing.size() == 1;
  const std::string cause =
      fmt::format("{} {}{} {} missing", is_one ? "shard" : "shards", join(missing, ", "),
                  facts.config.empty() ? "" : " of " + quote(facts.config), is_one ? "is" : "are");
  for (const Parts& others : suites) {
    if (&others == &parts || facts_of(others.front()).config != facts.config) continue;
    throw Error(fmt::format("{}, and {} is of another run than {}", cause, title_of(others.front()),
                            title_of(parts.front())),
                "give every job the same config, flags, architecture and number of shards, and the "
                "same perfgate");
  }
  throw Error(cause,
              "give the report of every shard; if a job failed or was cancelled, run it again");
}

// If they did not agree, a benchmark may have fallen between them.
void check_same_split(const Parts& parts) {
  const auto odd = std::ranges::adjacent_find(
      parts, std::not_equal_to(), [](const auto& each) { return facts_of(each).split; });
  if (odd == parts.end()) return;
  for (const SavedReport& each : {*odd, odd[1]}) {
    std::optional<Problem> problem = each.report.problem;
    for (const Result& result : each.report.results) {
      if (!problem && result.fault) problem = result.fault->problem;
    }
    if (problem) throw Error(problem->after(title_of(each) + " could not do its part: "));
  }
  throw Error(
      fmt::format("{} and {} found different benchmarks to share out", title_of(*odd),
                  title_of(odd[1])),
      "a program must list the same names in every job, and a glob must find the same files");
}

// All but the results.
void add_the_rest(const SavedReport& saved, Report& whole) {
  const Report& part = saved.report;
  whole.verdict = std::max(whole.verdict, part.verdict);
  whole.started = std::min(whole.started, part.started);
  whole.seconds = std::max(whole.seconds, part.seconds);
  whole.identical = whole.identical && part.identical;
  whole.only_warns = whole.only_warns || part.only_warns;
  whole.remarks.add(part.remarks);
  whole.scaling.insert(whole.scaling.end(), part.scaling.begin(), part.scaling.end());
  if (!whole.anchor) whole.anchor = part.anchor;
  if (!whole.problem && part.problem)
    whole.problem = part.problem->after("in " + title_of(saved) + ", ");
}

Report heading_of(const Report& first) {
  return {.verdict = Outcome::pass,
          .seed = first.seed,
          .started = first.started,
          .policy = first.policy,
          .machine = first.machine,
          .sources = first.sources,
          .choice = first.choice,
          .identical = true};
}

// Every shard lists every harness, and so each may report the same failure of one.
SavedReport join_shards(Parts parts) {
  if (parts.size() == 1) return std::move(parts.front());
  Report whole = heading_of(parts.front().report);
  whole.suite = facts_of(parts.front());
  whole.suite->shard = {};
  std::map<std::pair<Identity, std::string>, std::size_t> places;
  for (SavedReport& part : parts) {
    add_the_rest(part, whole);
    for (Result& result : part.report.results) {
      const auto [place, is_new] = places.try_emplace(
          {{result.benchmark, result.context}, result.metric}, whole.results.size());
      if (is_new) {
        whole.results.push_back(std::move(result));
      } else if (result.outcome > whole.results[place->second].outcome) {
        whole.results[place->second] = std::move(result);
      }
    }
  }
  if (!whole.identical) conclude(whole);
  return {parts.front().file, std::move(whole)};
}

// What tells a suite's benchmarks from those of the same name in another.
std::string label_of(const SavedReport& suite, const std::vector<SavedReport>& all) {
  const std::string& architecture = suite.report.machine.architecture;
  const bool differs = std::ranges::any_of(all, [&](const SavedReport& each) {
    return each.report.machine.architecture != architecture;
  });
  return std::string(trim(facts_of(suite).config + (differs ? " " + architecture : "")));
}

Report join_suites(std::vector<SavedReport> suites) {
  if (suites.size() == 1) return std::move(suites.front().report);
  std::map<std::string, std::map<std::string, const SavedReport*>> owners;  // By name and label.
  for (const SavedReport& suite : suites) {
    const std::string label = label_of(suite, suites);
    for (const Result& result : suite.report.results) {
      auto& by_label = owners[result.benchmark];
      const SavedReport* first = by_label.emplace(label, &suite).first->second;
      // One that does not say which config it is of may be of the same.
      for (const auto& [other, owner] : by_label) {
        if (owner != &suite && (!owner->report.suite || !suite.report.suite)) first = owner;
      }
      if (first == &suite) continue;
      throw Error(fmt::format("{} is repeated: {} and {} both measured it", quote(result.benchmark),
                              quote(first->file), quote(suite.file)),
                  "give one run of each config");
    }
  }

  Report whole = heading_of(suites.front().report);
  std::vector<std::string> policies;
  for (SavedReport& suite : suites) {
    add_the_rest(suite, whole);
    add_once(policies, suite.report.policy);
    const std::string label = label_of(suite, suites);
    for (Result& result : suite.report.results) {
      if (owners.at(result.benchmark).size() > 1 && !label.empty()) {
        const std::string shown = Identity{"", result.context}.full();
        if (result.benchmark.ends_with(shown))
          result.benchmark.resize(result.benchmark.size() - shown.size());
        result.context = std::string(trim(result.context + " " + label));
        result.benchmark = Identity{result.benchmark, result.context}.full();
      }
      whole.results.push_back(std::move(result));
    }
  }
  whole.policy = join(policies, ", ");
  return whole;
}

}  // namespace

Report merge_reports(std::vector<SavedReport> reports, const std::vector<Acceptance>& accepted) {
  for (const SavedReport& saved : reports) {
    check_is_a_gate(saved);
    check_had_begun(saved);
    check_same_change(reports.front(), saved);
  }
  std::vector<Parts> suites = by_suite(std::move(reports));
  for (const Parts& parts : suites) {
    check_none_repeats(parts);
    check_none_is_missing(parts, suites);
    check_same_split(parts);
  }
  std::vector<SavedReport> joined;
  joined.reserve(suites.size());
  for (Parts& parts : suites)
    accept_in(joined.emplace_back(join_shards(std::move(parts))).report, accepted);
  Report whole = join_suites(std::move(joined));
  accept_in(whole, accepted);  // A glob may name the config that now stands beside a name.
  return whole;
}

}  // namespace perfgate::policy
