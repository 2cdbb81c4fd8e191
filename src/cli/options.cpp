#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/verbs.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

constexpr const char* footer = R"(Examples:
  perfgate init                                  write a first perfgate.toml
  perfgate compare                               your edits; in CI, the pull request or push
  perfgate compare HEAD~1 HEAD                   two commits, by perfgate.toml
  perfgate compare main...HEAD --junit perf.xml  a branch against where it left main
  perfgate compare --shard 2/4 --json 2.json     one of four jobs that share the suite
  perfgate compare --build make --run ./app      your edits against HEAD, with no config
  perfgate versus './old x' './new x'            two commands, with no repository
  perfgate judge base.csv head.csv               results that you have already
  perfgate explain base.folded head.folded       what moved between two profiles
  perfgate bisect v1.0 main                      the commit that brought a regression
  perfgate record v1.0..main --history perf.db   measure and store each commit
  perfgate history --history perf.db             trends, and where they stepped
  perfgate history merge a.db --history perf.db  add the runs of another file
  perfgate noise                                 which threshold this machine can hold
  perfgate manual bash                           completions for a shell
  perfgate list                                  the benchmarks, and the rule that each gets
  perfgate report perf.json --markdown perf.md   another output from a saved report
  perfgate report 1.json 2.json --accept parse   one verdict from shards, with one slowdown accepted

Exit status: 0 pass, 1 regression, 2 the gate could not do its job, 3 could not tell.)";

// The end of --help: one command's examples, or with none named, those of all.
std::string examples_for(const std::string& verb) {
  std::vector<std::string> lines = split(footer, '\n');
  std::erase_if(lines, [&](const std::string& line) {
    return !verb.empty() && line.starts_with("  perfgate ") &&
           !line.starts_with("  perfgate " + verb + " ");
  });
  return join(lines, "\n");
}

Error unknown_argument(const CLI::App& app, const std::string& argument) {
  if (app.get_subcommands().empty()) {
    return {"unknown command " + quote(argument),
            suggest(argument, transformed(app.get_subcommands({}), &CLI::App::get_name))};
  }
  const CLI::App& verb = *app.get_subcommands().front();
  if (!argument.starts_with('-')) {
    return {"unexpected argument " + quote(argument),
            "put a command with spaces in quotes, as in --run './app input'"};
  }
  std::vector<std::string> valid;
  for (const CLI::Option* option : verb.get_options()) {
    if (option->nonpositional()) valid.push_back(option->get_name());
  }
  return {fmt::format("'{}' has no option {}", verb.get_name(), quote(argument)),
          suggest(argument.substr(0, argument.find('=')), valid)};
}

// Also after a mistake in the arguments, which must replace an earlier run's reports like any other
// failure, and never an input.
void note_files(const CLI::App& app, Options& options) {
  for (const Verb& kind : verbs()) {
    const CLI::App& verb = *app.get_subcommand(kind.name);
    if (verb.count() == 0) continue;
    const auto values_of = [&](const std::string& name) {
      const CLI::Option* const option = verb.get_option_no_throw(name);
      return option != nullptr ? option->results() : CLI::results_t();
    };
    for (const char* const name : {"--config", "--policy", "--history", "FILE", "OTHERS"})
      append(options.inputs, values_of(name));
    // BASE and HEAD, where they are no revisions.
    for (const CLI::Option* const option : verb.get_options()) {
      if (option->get_type_name().starts_with("PATH")) append(options.inputs, option->results());
    }
    for (const std::string& path : values_of("--history")) options.history = path;
    for (const report::Format& format : report::formats()) {
      const auto paths = values_of(fmt::format("--{}", format.name));
      if (paths.size() == 1 && !trim(paths.front()).empty())
        options.destinations[&format] = paths.front();
    }
    options.dry_run = !values_of("--dry-run").empty();
  }
}

}  // namespace

std::unique_ptr<CLI::App> make_parser(Options& options) {
  auto whole =
      std::make_unique<CLI::App>("Did this change make the program slower or bigger?", "perfgate");
  CLI::App& app = *whole;
  app.set_version_flag("--version", "perfgate " PERFGATE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();
  for (const Verb& kind : verbs()) {
    CLI::App& parser = *app.add_subcommand(kind.name, kind.help);
    parser.preparse_callback([&, run = kind.declare(parser, options),
                              purpose = kind.purpose](std::size_t /*arguments*/) {
      options.run = run;
      options.purpose = purpose;
    });
    parser.add_flag("-q,--quiet", options.quiet, "Show no progress");
    parser.add_flag("-v,--verbose", options.verbose,
                    "Also show each side's statistics, cache keys and folders");
    parser.footer(examples_for(kind.name));
  }
  app.footer(examples_for(""));
  return whole;
}

std::optional<std::string> parse_options(std::vector<std::string> arguments, Options& options) {
  const auto parser = make_parser(options);
  CLI::App& app = *parser;
  std::ranges::reverse(arguments);
  std::optional<Problem> mistake;
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return version.what() + std::string("\n");
  } catch (const CLI::ParseError& error) {
    mistake = Problem::of(error.what(), "see 'perfgate COMMAND --help'");
  } catch (const Error& error) {
    mistake = error.problem();
  }
  note_files(app, options);
  if (mistake) throw Error(*mistake);
  if (const auto extra = app.remaining(true); !extra.empty()) throw unknown_argument(app, extra[0]);
  if (app.get_subcommands().empty())
    throw Error("no command was given", "try 'perfgate compare HEAD~1 HEAD', or 'perfgate --help'");
  return std::nullopt;
}

}  // namespace perfgate::cli
