#include "app/init/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

std::string toml_string(const std::string& text) {
  return in_double_quotes(clean_line(text));
}

std::string toml_comment(const std::string& text) {
  return "# " + replace_all(printable(text), "\n", "\n# ") + "\n";
}

std::string build_table(const std::vector<Starter::Part>& parts) {
  std::vector<std::string> commands;
  bool is_incremental = true;
  for (const Starter::Part& part : parts) {
    if (part.build.empty()) continue;
    commands.push_back(part.build_command());
    is_incremental = is_incremental && part.tracks_dependencies;
  }
  if (commands.empty()) return "";
  return "\n[build]\ncommand = " + toml_string(join(commands, " && ")) + "\n" +
         (is_incremental ? "incremental = true   # After an edit, only what it touches is built.\n"
                         : "");
}

}  // namespace

std::string Starter::Part::build_command() const {
  if (folder.empty()) return build;
  return fmt::format("(cd {} && {})", shell_quote("./" + folder.string()), build);
}

bool Starter::times_something() const {
  return std::ranges::any_of(parts, [](const Part& part) {
    return std::ranges::any_of(part.benchmarks,
                               [](const Benchmark& each) { return each.size.empty(); });
  });
}

bool Starter::gates_something() const {
  return std::ranges::any_of(parts, [](const Part& part) { return !part.benchmarks.empty(); });
}

std::string to_toml(const Starter::Benchmark& benchmark) {
  std::string text = "[[benchmark]]\n";
  const auto add = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) text += key + " = " + toml_string(value) + "\n";
  };
  add("name", benchmark.name);
  add("size", benchmark.size);
  add("harness", benchmark.harness);
  add("packages", benchmark.packages);
  add("command", benchmark.command.text());
  add("cwd", benchmark.cwd);
  for (const auto& [name, value] : benchmark.env) add("env." + name, value);
  const std::vector<std::string> globs = transformed(benchmark.excluded, toml_string);
  return globs.empty() ? text : text + "exclude = [" + join(globs, ", ") + "]\n";
}

std::string to_toml(const Starter& starter) {
  std::vector<std::string> kinds;
  for (const Starter::Part& part : starter.parts) add_once(kinds, part.kind + " ");
  std::string text =
      fmt::format("# perfgate's config for this {}project. Try it with: perfgate compare\n",
                  join(kinds, "and ")) +
      build_table(starter.parts);
  for (const Starter::Part& part : starter.parts) {
    for (const Starter::Benchmark& each : part.benchmarks) {
      text += "\n";
      for (const std::string& words : {each.found, each.comment})
        text += words.empty() ? "" : toml_comment(words);
      text += to_toml(each);
    }
  }
  for (const Problem& problem : starter.left_out)
    text += "\n" + toml_comment("Left out: " + problem.text());
  if (!starter.times_something()) {
    text += "\n" + toml_comment(fmt::format("Nothing is timed yet. Name a command that does "
                                            "typical work for 10 ms or more:\n{}",
                                            example_benchmark));
  }
  return text + "\n[policy]\nthreshold = \"5%\"\n";
}

}  // namespace perfgate::app
