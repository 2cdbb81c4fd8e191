#include "cli/manual.hpp"

#include <fmt/format.h>

#include "config/policy/load_policy.hpp"
#include "formats/formats.hpp"
#include "model/history.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

bool takes_a_value(const CLI::Option& option) {
  return option.get_items_expected_max() > 0;
}

// CLI11 writes an option's checks after a colon.
std::string value_name(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type.substr(0, type.find(':'));
}

std::vector<const CLI::Option*> options_of(const CLI::App& verb, bool positional) {
  return verb.get_options(
      [&](const CLI::Option* option) { return option->nonpositional() != positional; });
}

// The words that a value may be. Every shell also offers files.
std::vector<std::string> choices_for(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  if (const auto start = type.find('{'); start != std::string::npos)
    return split(type.substr(start + 1, type.find('}') - start - 1), ',');
  if (option.get_name() == "--policy") return config::built_in_policies();
  if (option.get_name() == "--policy-from") return names_of<Side>();
  if (option.get_name() == "--type") return names_of<RunType>();
  if (option.get_name() == "--allow") return names_of<WarningKind>();
  return option.get_name() == "--format" ? formats::format_names() : std::vector<std::string>();
}

bool takes_revisions(const CLI::App& verb) {
  return std::ranges::any_of(options_of(verb, true),
                             [](const auto* each) { return value_name(*each) == "REV"; });
}

std::vector<std::string> positional_choices(const CLI::App& verb) {
  const auto positionals = options_of(verb, true);
  return positionals.empty() ? std::vector<std::string>() : choices_for(*positionals.front());
}

constexpr const char* list_revisions = "git for-each-ref --format='%(refname:short)' 2>/dev/null";

std::string roff_text(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string man_section(const CLI::App& verb) {
  std::string usage = "perfgate " + verb.get_name();
  for (const CLI::Option* const each : options_of(verb, true))
    usage += each->get_required() ? " " + each->get_name() : " [" + each->get_name() + "]";
  std::string text =
      fmt::format(".SS {}\n{}.\n", roff_text(usage), roff_text(verb.get_description()));
  for (const CLI::Option* const each : verb.get_options()) {
    if (each == verb.get_help_ptr()) continue;
    const bool shows_value = each->nonpositional() && takes_a_value(*each);
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n",
                        roff_text(each->get_name(false, each->nonpositional())),
                        shows_value ? " \\fI" + roff_text(value_name(*each)) + "\\fR" : "",
                        roff_text(each->get_description()));
  }
  return text;
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::string text = fmt::format(R"(.TH PERFGATE 1 "" "perfgate {}"
.SH NAME
perfgate \- fail a change that makes a program slower or bigger
.SH SYNOPSIS
.B perfgate
.I COMMAND
[\fIARGUMENTS\fR]
.SH DESCRIPTION
perfgate builds two commits, runs their benchmarks in turns on one machine, and stops when the verdict is known.
It reads its benchmarks and its policy from the nearest \fIperfgate.toml\fR.
.SH COMMANDS
)",
                                 PERFGATE_VERSION);
  for (const CLI::App* const verb : app.get_subcommands({})) text += man_section(*verb);
  text += ".SH EXAMPLES\n.nf\n";
  for (const std::string& line : split(app.get_footer(), '\n')) {
    if (line.starts_with("  ")) text += roff_text(line.substr(2, line.find("  ", 2) - 2)) + "\n";
  }
  return text + R"(.fi
.SH EXIT STATUS
.TP
0
Nothing suggests a loss beyond the threshold.
.TP
1
The change made a benchmark worse.
.TP
2
perfgate could not do its job.
.TP
3
A benchmark looks worse, but the runs were too noisy to be sure.
.SH SEE ALSO
The manual is installed in \fIshare/doc/perfgate\fR.
After a failure, start at \fIdocs/check\-failed.md\fR there.
)";
}

std::string bash_completions(const CLI::App& app) {
  std::string verbs;
  std::string cases;
  for (const CLI::App* const verb : app.get_subcommands({})) {
    const std::string& name = verb->get_name();
    verbs += name + " ";
    std::string flags;
    for (const CLI::Option* const each : options_of(*verb, false)) {
      flags += each->get_name() + " ";
      if (takes_a_value(*each))
        cases += fmt::format("    '{} {} '*) words='{}' ;;\n", name, each->get_name(),
                             join(choices_for(*each), " "));
    }
    cases +=
        fmt::format("    '{0} '*' -'*) words='{1}' ;;\n    '{0} '*) words={2} ;;\n", name, flags,
                    takes_revisions(*verb) ? fmt::format("$({})", list_revisions)
                                           : shell_quote(join(positional_choices(*verb), " ")));
  }
  return fmt::format(R"sh(_perfgate() {{
  local word words
  case "${{COMP_WORDS[1]}} $3 $2" in
{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  # Unlike compgen, this does not expand what a branch's name may hold.
  COMPREPLY=()
  for word in $words; do [[ $word != "$2"* ]] || COMPREPLY+=("$(printf %q "$word")"); done
}}
complete -o default -F _perfgate perfgate
)sh",
                     cases, verbs);
}

std::string zsh_completions(const CLI::App& app) {
  const auto action = [](const std::vector<std::string>& choices) {
    return choices.empty() ? "_files" : "{compadd " + join(choices, " ") + " || _files}";
  };
  std::string verbs;
  std::string cases;
  for (const CLI::App* const verb : app.get_subcommands({})) {
    verbs += " " + shell_quote(verb->get_name() + ":" + verb->get_description());
    cases += fmt::format("  {}) _arguments", verb->get_name());
    for (const CLI::Option* const each : options_of(*verb, false)) {
      cases += " \\\n    " +
               shell_quote(fmt::format(
                   "*{}[{}]{}", each->get_name(), replace_all(each->get_description(), "]", "\\]"),
                   takes_a_value(*each) ? ":value:" + action(choices_for(*each)) : ""));
    }
    cases += fmt::format(
        " \\\n    {} ;;\n",
        shell_quote("*:argument:" + (takes_revisions(*verb)
                                         ? fmt::format("{{compadd $({})}}", list_revisions)
                                         : action(positional_choices(*verb)))));
  }
  return fmt::format(R"(#compdef perfgate
local -a verbs=({} )
if ((CURRENT == 2)); then
  _describe command verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     verbs, cases);
}

std::string fish_completions(const CLI::App& app) {
  std::string text;
  for (const CLI::App* const verb : app.get_subcommands({})) {
    text += fmt::format("complete -c perfgate -f -n __fish_use_subcommand -a {} -d {}\n",
                        verb->get_name(), shell_quote(verb->get_description()));
    const std::string start =
        fmt::format("complete -c perfgate -n '__fish_seen_subcommand_from {}'", verb->get_name());
    text += fmt::format("{} -a {}\n", start,
                        shell_quote(takes_revisions(*verb) ? fmt::format("({})", list_revisions)
                                                           : join(positional_choices(*verb), " ")));
    for (const CLI::Option* const each : options_of(*verb, false)) {
      text += fmt::format(
          "{} -l {}{} -d {}\n", start, each->get_name().substr(2),
          takes_a_value(*each) ? " -r -a " + shell_quote(join(choices_for(*each), " ")) : "",
          shell_quote(each->get_description()));
    }
  }
  return text;
}

}  // namespace perfgate::cli
