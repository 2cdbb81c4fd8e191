#include "cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>

#include "cli/examples.hpp"
#include "cli/values.hpp"
#include "formats/formats.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::cli {
namespace {

// An empty value is usually an unset shell variable, and must not pass for "not given".
const CLI::Validator not_empty(
    [](const std::string& value) { return trim(value).empty() ? "the value is empty" : ""; }, "");

template <class T>
CLI::Option* add(CLI::App& verb, const std::string& name, T& target, const std::string& type,
                 const std::string& help) {
  return verb.add_option(name, target, help)
      ->type_name(type)
      ->check(not_empty)
      ->allow_extra_args(false);
}

// An option whose text `parse` turns into an optional value.
template <class T, class Parse>
CLI::Option* add_parsed(CLI::App& verb, const std::string& name, T& target, Parse parse,
                        const std::string& example, const std::string& help) {
  const auto store = [&target, parse, name, example](const std::string& text) {
    const auto value = parse(text);
    if (!value) {
      throw Error(fmt::format("{} cannot be {}", name, quote(text)),
                  fmt::format("write it as in '{} {}'", name, example));
    }
    target = *value;
  };
  return verb.add_option_function<std::string>(name, store, help)->type_name(example);
}

void add_policy_options(CLI::App& verb, gate::Request& request) {
  add(verb, "--config", request.config, "FILE", "Use this in place of the nearest perfgate.toml");
  add(verb, "--policy", request.policy.policy, "NAME|FILE",
      "default, strict, noisy-runner, ci-overlap, threshold-only, memory, or a file");
  add_parsed(verb, "--threshold", request.policy.threshold, parse_percentage, "5%",
             "How much worse is a regression; overrides every rule");
  add(verb, "--filter", request.measuring.selection.globs, "GLOB",
      "Only benchmarks with such a name; may be repeated");
}

void add_output_options(CLI::App& verb, Options& options, bool has_verdicts = true) {
  const auto add_output = [&](Output output, const std::string& what) {
    const auto store = [&options, output](const std::string& path) {
      options.destinations[output] = path;
    };
    verb.add_option_function<std::string>("--" + name_of(output), store,
                                          "Write " + what + "; - is stdout")
        ->type_name("FILE")
        ->check(not_empty);
  };
  add_output(Output::json, "the JSON report");
  if (has_verdicts) add_output(Output::junit, "JUnit XML");
  add_output(Output::markdown, "Markdown");
  add_output(Output::html, "one self-contained web page");
  add_parsed(verb, "--markdown-limit", options.markdown_bytes, parse_markdown_limit, "64KiB",
             "Cut the Markdown to this size, failures first; at least 4KiB");
}

void add_verbosity_options(CLI::App& verb, Options& options) {
  verb.add_flag("-q,--quiet", options.quiet, "Show no progress");
  verb.add_flag("-v,--verbose", options.verbose,
                "Also show each side's statistics, cache keys and folders");
}

void add_gate_options(CLI::App& verb, Options& options) {
  gate::Request& request = options.request;
  add_policy_options(verb, request);
  add(verb, "--accept", request.accept, "GLOB",
      "Let these benchmarks regress, or fail on base; may be repeated");
  add(verb, "--format", request.format, "NAME",
      "The format of the results (default for judge: by content): " +
          join(formats::format_names(), ", "));
  add_parsed(verb, "--seed", request.measuring.seed, parse_count, "7",
             "Fixes the order of the runs (default: random)");
  add_output_options(verb, options);
}

void add_measuring_options(CLI::App& verb, Options& options) {
  gate::Request& request = options.request;
  add(verb, "--build", request.build, "COMMAND", "Build with this, in place of the config's");
  add(verb, "--run", request.run, "COMMAND",
      "Time this, in place of the config's benchmarks; may be repeated");
  add_gate_options(verb, options);
  add_parsed(verb, "--budget", request.measuring.budget, parse_duration, "5m",
             "Time for measuring the whole suite");
  add_parsed(verb, "--timeout", request.timeout, parse_duration, "10m",
             "Time for any one launch of a benchmark");
  add(verb, "--cache-dir", request.cache_folder, "DIR",
      "Keep builds here (default: ~/.cache/perfgate)")
      ->envname("PERFGATE_CACHE_DIR");
  add_parsed(verb, "--cache-size", request.cache_bytes, parse_bytes, "10GiB",
             "Remove the oldest builds beyond this")
      ->envname("PERFGATE_CACHE_SIZE");
  add(verb, "--pass-env", request.pass_env, "NAME",
      "Let builds and benchmarks see this token; may be repeated");
  verb.add_flag("--resume", request.resume,
                "Take over the Slurm jobs and results of a gate that was killed");
  verb.add_flag("--instructions", request.count_instructions,
                "Also count instructions, by hardware counters or Valgrind");
}

CLI::Option* add_history_file(CLI::App& verb, gate::Request& request, const std::string& help) {
  return add(verb, "--history", request.history, "FILE", help);
}

CLI::Option* add_storing_options(CLI::App& verb, gate::Request& request) {
  CLI::Option* const file = add_history_file(verb, request, "Store the run in this SQLite file");
  add_parsed(verb, "--type", request.run_type, named<RunType>, "rolling",
             "rolling for the main line, which makes the trends; private for a change under review")
      ->needs(file);
  add(verb, "--pool", request.pool, "NAME", "A name for this kind of machine")->needs(file);
  add(verb, "--branch", request.branch, "NAME", "The branch, where git or CI does not tell it")
      ->needs(file);
  const auto add_labels = [&request](const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      const std::size_t sign = label.find('=');
      if (sign == 0 || sign == std::string::npos)
        throw Error("--label cannot be " + quote(label), "write it as in '--label compiler=gcc'");
      request.labels[label.substr(0, sign)] = label.substr(sign + 1);
    }
  };
  verb.add_option_function<std::vector<std::string>>("--label", add_labels,
                                                     "Keep this with the run; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->needs(file);
  return file;
}

void add_bisect(CLI::App& verb, Options& options) {
  add(verb, "GOOD", options.request.names.base, "REV", "A commit without the regression")
      ->required();
  add(verb, "BAD", options.request.names.head, "REV", "A later one with it")->required();
  add_measuring_options(verb, options);
  verb.remove_option(verb.get_option("--accept"));
}

void add_record(CLI::App& verb, Options& options) {
  add(verb, "REV", options.request.names.head, "REV", "A commit, or A..B (default: HEAD)");
  add_storing_options(verb, options.request)->required();
  add_measuring_options(verb, options);
  for (const char* const name : {"--accept", "--threshold"})
    verb.remove_option(verb.get_option(name));
}

void add_history(CLI::App& verb, Options& options) {
  HistoryOptions& history = options.history;
  const auto choose = [&history](const std::string& word) {
    const auto action = named<HistoryAction>(word);
    if (!action)
      throw Error("'history' cannot " + quote(word),
                  "write show, export or merge; the file goes after --history");
    history.action = *action;
  };
  verb.add_option_function<std::string>("ACTION", choose, "show (the default), export or merge");
  verb.add_option("OTHERS", history.others, "For merge: the files whose runs to add");
  add_history_file(verb, options.request, "The SQLite file")->required();
  add(verb, "--filter", options.request.measuring.selection.globs, "GLOB",
      "Only benchmarks with such a name; may be repeated");
  add_parsed(verb, "--last", history.last, parse_positive, "10000",
             "Only so many commits of each trend");
  add(verb, "--format", history.format, "NAME", "For export (default: csv)")
      ->check(CLI::IsMember({"csv", "benchview", "bencher"}));
  add(verb, "--commit", history.commit, "ID", "For export: only the commit whose id starts so");
  add(verb, "--output", history.output, "FILE", "For export: write here, and not to stdout");
  add_output_options(verb, options, false);
  for (const char* const name : {"--markdown", "--markdown-limit"})
    verb.remove_option(verb.get_option(name));
}

void add_compare(CLI::App& verb, Options& options) {
  gate::Request& request = options.request;
  add(verb, "BASE", request.names.base, "REV",
      "A revision, or A...B (default: what CI implies; elsewhere HEAD if tracked files have edits, "
      "else HEAD~1)");
  add(verb, "HEAD", request.names.head, "REV", "A revision (default: the working tree)");
  add_measuring_options(verb, options);
  add_parsed(verb, "--policy-from", request.policy_from, named<Side>, "base",
             "Enforce base's policy, not the working tree's (base or head)");
  add_parsed(verb, "--anchor-threshold", request.anchor_threshold, parse_percentage, "10%",
             "How much worse than the anchor is a regression")
      ->needs(
          add(verb, "--anchor", request.anchor, "REV", "Also measure head against this commit"));
  add_storing_options(verb, request);
  verb.add_flag("--explain", request.explain,
                "Profile each benchmark that regressed, with perf or else callgrind");
  verb.add_flag("--dry-run", options.dry_run,
                "Say what would be compared, print any batch scripts, and stop");
}

void add_judge(CLI::App& verb, Options& options) {
  gate::Request& request = options.request;
  add(verb, "BASE", request.names.base, "PATH", "A file, or a folder with a file per run")
      ->required();
  add(verb, "HEAD", request.names.head, "PATH", "Likewise")->required();
  add_gate_options(verb, options);
  CLI::Option* const loop = add(verb, "--main-loop", request.main_loop.region, "REGION",
                                "In TinyProfiler logs, the region that takes the steps");
  loop->needs(
      add_parsed(verb, "--steps", request.main_loop.steps, parse_steps, "100", "How many it takes")
          ->needs(loop));
}

void add_explain(CLI::App& verb, Options& options) {
  gate::Request& request = options.request;
  add(verb, "BASE", request.names.base, "PATH",
      "A TAU, TinyProfiler or callgrind profile, folded stacks, or a folder of runs")
      ->required();
  add(verb, "HEAD", request.names.head, "PATH", "Likewise")->required();
  add_parsed(verb, "--min-share", request.explaining.min_share, parse_percentage, "1%",
             "Show regions that moved by more than this share of base's total");
  add_parsed(verb, "--top", request.explaining.top, parse_positive, "10",
             "Show at most this many slower regions, and as many faster ones");
  add(verb, "--format", request.format, "NAME", "The format (default: by content)")
      ->check(CLI::IsMember({"tau", "tinyprofiler", "callgrind", "folded"}));
  add_output_options(verb, options, false);
}

Error unknown_argument(const CLI::App& app, const std::string& argument) {
  std::vector<std::string> valid;
  if (app.get_subcommands().empty()) {
    for (const CLI::App* verb : app.get_subcommands({})) valid.push_back(verb->get_name());
    return {"unknown command " + quote(argument), suggest(argument, valid)};
  }
  const CLI::App& verb = *app.get_subcommands().front();
  if (!argument.starts_with('-')) {
    return {"unexpected argument " + quote(argument),
            "put a command with spaces in quotes, as in --run './app input'"};
  }
  for (const CLI::Option* option : verb.get_options()) {
    if (option->nonpositional()) valid.push_back(option->get_name());
  }
  return {fmt::format("'{}' has no option {}", verb.get_name(), quote(argument)),
          suggest(argument.substr(0, argument.find('=')), valid)};
}

// So that a mistake in the arguments replaces an earlier run's reports, like any other failure.
void salvage_destinations(const CLI::App& app, Options& options) {
  Destinations& destinations = options.destinations;
  for (const CLI::App* verb : app.get_subcommands()) {
    // So that none of them replaces the history.
    if (const CLI::Option* const history = verb->get_option_no_throw("--history");
        history != nullptr && history->count() > 0)
      options.request.history = history->results().front();
    for (const std::string& name : names_of<Output>()) {
      const CLI::Option* const option = verb->get_option_no_throw("--" + name);
      if (option == nullptr || option->count() != 1 || trim(option->results().front()).empty())
        continue;
      destinations[named<Output>(name).value_or(Output{})] = option->results().front();
    }
  }
}

}  // namespace

std::optional<std::string> parse_options(std::vector<std::string> arguments, Options& options) {
  gate::Request& request = options.request;
  request.measuring.seed = std::random_device()();

  CLI::App app("Did this change make the program slower or bigger?", "perfgate");
  app.set_version_flag("--version", "perfgate " PERFGATE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();
  const auto add_verb = [&](Verb verb, const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)
                ->preparse_callback(
                    [&options, verb](std::size_t /*arguments*/) { options.verb = verb; });
  };
  add_compare(add_verb(Verb::compare, "compare", "Build two commits, measure both, and judge"),
              options);
  add_judge(add_verb(Verb::judge, "judge", "Judge results that exist already"), options);
  add_explain(add_verb(Verb::explain, "explain", "Say what moved between two profiles"), options);
  add_policy_options(
      add_verb(Verb::list, "list", "List the benchmarks, and the rule that each gets"), request);
  CLI::App& noise = add_verb(Verb::noise, "noise",
                             "Compare a commit with itself, to see what this machine can detect");
  add(noise, "REV", request.names.head, "REV", "A revision (default: the working tree)");
  add_measuring_options(noise, options);
  add_bisect(add_verb(Verb::bisect, "bisect", "Find the commit that brought a regression"),
             options);
  add_record(add_verb(Verb::record, "record", "Measure commits, and store the results"), options);
  add_history(add_verb(Verb::history, "history", "Show, export or merge stored results"), options);
  CLI::App& report = add_verb(Verb::report, "report", "Write any output from a saved JSON report");
  add(report, "FILE", options.saved_report, "FILE", "What --json wrote")->required();
  add_output_options(report, options);
  add_verb(Verb::init, "init", "Write a first perfgate.toml, after trying its commands on a copy")
      .add_flag("--dry-run", options.dry_run, "Print it, and write nothing");
  for (CLI::App* verb : app.get_subcommands({})) add_verbosity_options(*verb, options);
  app.footer(examples_for(""));
  for (CLI::App* verb : app.get_subcommands({})) verb->footer(examples_for(verb->get_name()));

  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return version.what() + std::string("\n");
  } catch (const CLI::ParseError& error) {
    salvage_destinations(app, options);
    throw Error(error.what(), "see 'perfgate COMMAND --help'");
  } catch (const Error&) {
    salvage_destinations(app, options);
    throw;
  }
  if (const auto extra = app.remaining(true); !extra.empty()) throw unknown_argument(app, extra[0]);
  if (app.get_subcommands().empty()) {
    throw Error("no command was given", "try 'perfgate compare HEAD~1 HEAD', or 'perfgate --help'");
  }
  if (!request.format.empty() && options.verb != Verb::explain)
    formats::check_format_name(request.format);
  return std::nullopt;
}

}  // namespace perfgate::cli
