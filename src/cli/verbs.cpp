#include "cli/verbs.hpp"

#include "app/bisect/bisect.hpp"
#include "app/compare.hpp"
#include "app/explain.hpp"
#include "app/history.hpp"
#include "app/init/init.hpp"
#include "app/judge/judge.hpp"
#include "app/list.hpp"
#include "app/noise.hpp"
#include "app/record/record.hpp"
#include "app/saved_report.hpp"
#include "app/versus.hpp"
#include "cli/flags.hpp"
#include "cli/manual.hpp"
#include "util/units.hpp"

namespace perfgate::cli {
namespace {

// Gives a command its own request, for `declare` to bind the arguments to.
template <class Request>
auto with_request(void (*declare)(CLI::App&, Request&, Options&)) {
  return [declare](CLI::App& parser, Options& options) -> Runner {
    const auto request = std::make_shared<Request>();
    declare(parser, *request, options);
    return [request](app::Session& session) { return app::run(*request, session); };
  };
}

void add_explain_flag(CLI::App& verb, bool& explain) {
  verb.add_flag("--explain", explain,
                "Profile each benchmark that regressed, with perf or else callgrind");
}

void add_compare(CLI::App& verb, app::CompareRequest& request, Options& options) {
  add(verb, "BASE", request.revisions.base, "REV",
      "A revision, or A...B (default: what CI implies; elsewhere HEAD if tracked files have edits, "
      "else HEAD~1)");
  add(verb, "HEAD", request.revisions.head, "REV", "A revision (default: the working tree)");
  add_measuring_flags(verb, request.measuring);
  add_accepting_flags(verb, request.accepting);
  add_shard_flag(verb, request.shard);
  add_report_flags(verb, options);
  add_parsed(verb, "--policy-from", request.policy_from, named<Side>, "base",
             "Whose policy to enforce (default: base for a proposed change in CI, else head)");
  add_parsed(verb, "--anchor-threshold", request.anchor_threshold, parse_percentage, "10%",
             "How much worse than the anchor is a regression")
      ->needs(
          add(verb, "--anchor", request.anchor, "REV", "Also measure head against this commit"));
  add_storing_flags(verb, request.storing);
  add_explain_flag(verb, request.explain);
  verb.add_flag("--dry-run", request.dry_run,
                "Say what would be compared, print any batch scripts, and stop");
}

void add_versus(CLI::App& verb, app::VersusRequest& request, Options& options) {
  add(verb, "BASE_COMMAND", request.commands.base, "COMMAND", "A shell command, in quotes")
      ->required();
  add(verb, "HEAD_COMMAND", request.commands.head, "COMMAND", "The one that must not be slower")
      ->required();
  add(verb, "--prepare", request.prepare, "COMMAND", "Run this before every launch, untimed");
  add_timing_flags(verb, request.measuring);
  add_explain_flag(verb, request.explain);
  add_report_flags(verb, options);
}

void add_judge(CLI::App& verb, app::JudgeRequest& request, Options& options) {
  add(verb, "BASE", request.paths.base, "PATH", "A file of results, or a folder of them")
      ->required();
  add(verb, "HEAD", request.paths.head, "PATH", "Likewise")->required();
  add_rules_flags(verb, request.rules);
  add_accept_flag(verb, request.accept);
  add_format_and_seed_flags(verb, request.format, request.seed);
  add(verb, "--exit-status", request.exit_statuses, "N",
      "Count this status of a command that hyperfine timed as success; may be repeated")
      ->check(CLI::Range(0, 255));
  const auto allow = [&request](const std::string& name) {
    const auto kind = named<WarningKind>(name);
    if (!kind)
      throw Error("--allow cannot be " + quote(name), suggest(name, names_of<WarningKind>()));
    request.allowed.push_back(*kind);
  };
  add_repeated(verb, "--allow", allow, "KIND", "Warnings of this kind are intended");
  add_report_flags(verb, options);
  CLI::Option* const loop = add(verb, "--main-loop", request.main_loop.region, "REGION",
                                "In TinyProfiler logs, the region that takes the steps");
  loop->needs(add_parsed(verb, "--steps", request.main_loop.steps, parse_positive, "100",
                         "How many it takes")
                  ->needs(loop));
}

void add_explain(CLI::App& verb, app::ExplainRequest& request, Options& options) {
  add(verb, "BASE", request.paths.base, "PATH",
      "A TAU, TinyProfiler or callgrind profile, folded stacks, or a folder of runs")
      ->required();
  add(verb, "HEAD", request.paths.head, "PATH", "Likewise")->required();
  add_parsed(verb, "--min-share", request.terms.min_share, parse_percentage, "1%",
             "Show regions that moved by more than this share of base's total");
  add_parsed(verb, "--top", request.terms.top, parse_positive, "10",
             "Show at most this many slower regions, and as many faster ones");
  add(verb, "--format", request.format, "NAME", "The format (default: by content)")
      ->check(CLI::IsMember({"tau", "tinyprofiler", "callgrind", "folded"}));
  add_report_flags(verb, options, Shown::explanation);
}

void add_list(CLI::App& verb, app::ListRequest& request, Options& /*options*/) {
  add_rules_flags(verb, request.rules);
  add_shard_flag(verb, request.shard);
  add_output_flag(verb, "json", "the plan as JSON");
}

void add_noise(CLI::App& verb, app::NoiseRequest& request, Options& options) {
  add(verb, "REV", request.revision, "REV", "A revision (default: the working tree)");
  add_measuring_flags(verb, request.measuring);
  add_report_flags(verb, options);
  verb.add_option("--accept")
      ->description("Has no effect: only an error fails")
      ->type_name("GLOB")
      ->take_all();
}

void add_bisect(CLI::App& verb, app::BisectRequest& request, Options& options) {
  add(verb, "GOOD", request.good, "REV", "A commit without the regression")->required();
  add(verb, "BAD", request.bad, "REV", "A later one with it")->required();
  add_measuring_flags(verb, request.measuring);
  add_report_flags(verb, options);
}

void add_record(CLI::App& verb, app::RecordRequest& request, Options& options) {
  add(verb, "REV", request.revision, "REV", "A commit, or A..B (default: HEAD)");
  add_storing_flags(verb, request.storing)->required();
  verb.add_flag("--paired", request.paired,
                "Compare each commit with the one before it, in place of measuring it alone");
  add_measuring_flags(verb, request.measuring);
  add_report_flags(verb, options);
  verb.remove_option(verb.get_option("--threshold"));
}

void add_history(CLI::App& verb, app::HistoryRequest& history, Options& options) {
  const auto choose = [&history](const std::string& word) {
    const auto action = named<app::HistoryAction>(word);
    if (!action)
      throw Error("'history' cannot " + quote(word),
                  "write show, export or merge; the file goes after --history");
    history.action = *action;
  };
  verb.add_option_function<std::string>("ACTION", choose, "show (the default), export or merge")
      ->type_name("ACTION:{show,export,merge}");
  verb.add_option("OTHERS", history.others, "For merge: the files whose runs to add");
  add(verb, "--history", history.file, "FILE", "The SQLite file")->required();
  add(verb, "--filter", history.globs, "GLOB", "Only benchmarks with such a name; may be repeated");
  add_parsed(verb, "--last", history.last, parse_positive, "10000",
             "Only so many commits of each trend");
  add(verb, "--format", history.format, "NAME", "For export (default: csv)")
      ->check(CLI::IsMember({"csv", "benchview", "bencher"}));
  add(verb, "--commit", history.commit, "ID", "For export: only the commit whose id starts so");
  add(verb, "--output", history.output, "FILE", "For export: write here, and not to stdout");
  add_report_flags(verb, options, Shown::history);
}

void add_report(CLI::App& verb, app::SavedReportRequest& request, Options& options) {
  verb.add_option("FILE", request.files, "What --json wrote: one report, or several to merge")
      ->check(not_empty)
      ->required();
  add_accepting_flags(verb, request.accepting);
  verb.add_flag("--tell-job", options.tells_job,
                "On GitHub, write the job's summary, annotations and outputs, as 'compare' does");
  add_report_flags(verb, options);
}

void add_init(CLI::App& verb, app::InitRequest& request, Options& /*options*/) {
  verb.add_flag("--dry-run", request.dry_run, "Print it, and write nothing");
  add_building_flags(verb, request.measuring);
}

Runner add_manual(CLI::App& verb, Options& /*options*/) {
  static const std::map<std::string, std::string (*)(const CLI::App&)> forms{
      {"man", man_page},
      {"bash", bash_completions},
      {"zsh", zsh_completions},
      {"fish", fish_completions}};
  const auto form = std::make_shared<std::string>();
  add(verb, "FORM", *form, "FORM", "man, or the shell: bash, zsh or fish")
      ->check(CLI::IsMember(forms))
      ->required();
  return [form](app::Session& /*session*/) {
    Options unused;
    return forms.at(*form)(*make_parser(unused));
  };
}

}  // namespace

const std::vector<Verb>& verbs() {
  static const std::vector<Verb> all{
      {"compare", "Build two commits, measure both, and judge", with_request(add_compare),
       Purpose::gate},
      {"versus", "Gate one command against another, with no repository", with_request(add_versus),
       Purpose::gate},
      {"judge", "Judge results that exist already", with_request(add_judge), Purpose::gate},
      {"explain", "Say what moved between two profiles", with_request(add_explain)},
      {"list", "List the benchmarks, and the rule that each gets", with_request(add_list)},
      {"noise", "Compare a commit with itself, to see what this machine can detect",
       with_request(add_noise)},
      {"bisect", "Find the commit that brought a regression", with_request(add_bisect)},
      {"record", "Measure commits, and store the results", with_request(add_record)},
      {"history", "Show, export or merge stored results", with_request(add_history)},
      {"report", "Merge saved JSON reports, accept slowdowns in them, or write other outputs",
       with_request(add_report), Purpose::replay},
      {"init", "Write a first perfgate.toml, after trying its commands on a copy",
       with_request(add_init)},
      {"manual", "Print the man page, or a shell's completions", add_manual}};
  return all;
}

}  // namespace perfgate::cli
