#include "app/advice.hpp"

#include <fmt/format.h>

#include "app/ci/environment.hpp"
#include "util/lists.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::app {
namespace {

Subject subject_of(const Result& result) {
  constexpr std::string_view against_the_anchor = " [anchor]";
  const std::size_t ending = result.against_anchor ? against_the_anchor.size() : 0;
  return {.benchmark = result.benchmark.substr(0, result.benchmark.size() - ending),
          .group = result.group,
          .metric = {result.metric, result.unit},
          .table = result.table};
}

// A name is its own glob, unless it would match others too.
std::string glob_of(const Subject& subject) {
  const std::string name = masked(subject.benchmark);
  return name.find_first_of("*?") == std::string::npos ? name : glob_for(name);
}

// A report shows a command on one line, so a word's line breaks and tabs must be escapes.
std::string pasteable(const std::string& word) {
  if (word.find_first_of("\n\t") == std::string::npos) return shell_quote(word);
  const std::string escaped = replace_all(replace_all(word, "\\", R"(\\)"), "'", R"(\')");
  return "$'" + replace_all(replace_all(escaped, "\n", R"(\n)"), "\t", R"(\t)") + "'";
}

std::string short_id(const std::string& id) {
  return id.substr(0, 10);
}

std::vector<std::string> revisions_of(const Report& report, const CompareRequest& request,
                                      const git::Repository& repository) {
  const auto& [base, head] = report.sources;
  if (head.edited) return {short_id(base.commit)};
  auto parents = repository.parent_ids({head.commit});
  const auto event = request.revisions.base.empty() ? read_ci_event() : std::nullopt;
  if (event && !std::holds_alternative<BranchEvent>(*event) &&
      std::erase(parents, base.commit) == 1 && parents.size() == 1)
    return {short_id(base.commit) + "..." + short_id(parents.front())};
  return {short_id(base.commit), short_id(head.commit)};
}

}  // namespace

void add_ways_to_accept(Report& report, const std::string& label, const policy::Policy* policy) {
  for (Result& result : report.results) {
    if (result.outcome == Outcome::pass || result.fault) continue;
    std::vector<std::string>& ways = result.ways_to_accept;
    if (result.against_anchor) {
      ways = {"move --anchor to a later commit"};
      continue;
    }
    const Subject subject = subject_of(result);
    const std::string glob = glob_of(subject);
    ways = {"run again with --accept " + pasteable(glob)};
    if (!label.empty()) ways.push_back(fmt::format("give the change the label '{}'", label));
    if (policy != nullptr && policy->rule_for(subject).accept_trailers &&
        (in_ci() || !report.sources.head.edited))
      ways.push_back(fmt::format("end a commit message with the line 'Perfgate-Accept: {}'", glob));
  }
}

void add_ways_to_reproduce(Report& report, const CompareRequest& request,
                           const git::Repository& repository) {
  // What a job has edited is in no clone.
  if (report.verdict == Outcome::pass || (in_ci() && report.sources.head.edited)) return;
  const MeasuringRequest& measuring = request.measuring;
  const config::PolicyFlags& flags = measuring.rules.policy;
  Command command =
      Command{{"perfgate", "compare"}}.followed_by(revisions_of(report, request, repository));
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) command.words.insert(command.words.end(), {flag, value});
  };
  add("--config", measuring.rules.config);
  add("--policy", flags.policy);
  add("--policy-from", request.policy_from == Side::base ? "base" : "");
  add("--threshold", flags.threshold ? format_percentage(*flags.threshold) : "");
  add("--build", measuring.build);
  add("--format", measuring.format);
  for (const std::string& run : measuring.run) add("--run", run);
  for (const std::string& name : measuring.pass_env) add("--pass-env", name);
  if (const auto timeout = measuring.overrides.timeout)
    add("--timeout", fmt::format("{}s", *timeout));
  if (measuring.overrides.count_instructions) command.words.emplace_back("--instructions");
  // A job may run in any folder, and its reader starts at the top.
  const std::string folder = path_within(fs::current_path(), repository.root()).value_or(".");
  const bool starts_elsewhere = in_ci() && !folder.empty() && folder != ".";

  for (Result& result : report.results) {
    if (result.outcome == Outcome::pass) continue;
    Command own = command;
    if (result.against_anchor) {
      own = own.followed_by(
          {"--anchor", report.anchor ? short_id(report.anchor->commit) : request.anchor});
      if (request.anchor_threshold)
        own = own.followed_by({"--anchor-threshold", format_percentage(*request.anchor_threshold)});
    }
    const Subject subject = subject_of(result);
    // A mean's own name would leave out the files that it is of, and a removed name matches
    // nothing.
    if (result.verdict != Verdict::removed && measuring.run.size() != 1)
      own = own.followed_by(
          {"--filter", result.needs_company || subject.benchmark == subject.group + "/geomean"
                           ? subject.group
                           : glob_of(subject)});
    result.reproduce = (starts_elsewhere ? "cd " + pasteable(folder) + " && " : "") +
                       join(transformed(own.words, pasteable), " ");
  }
}

}  // namespace perfgate::app
