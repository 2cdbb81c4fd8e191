#include "workload/harness/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "util/error.hpp"

namespace perfgate::workload {

extern const Harness google_benchmark_harness, catch2_harness, go_harness, pytest_harness,
    criterion_harness, vitest_harness, jmh_harness;

namespace {

constexpr std::array harnesses{
    &google_benchmark_harness, &catch2_harness, &go_harness,  &pytest_harness,
    &criterion_harness,        &vitest_harness, &jmh_harness,
};

}  // namespace

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  names.reserve(harnesses.size());
  for (const Harness* const harness : harnesses) names.emplace_back(harness->name);
  return names;
}

const Harness* harness_named(const std::string& name) {
  for (const Harness* const harness : harnesses) {
    if (harness->name == name) return harness;
  }
  return nullptr;
}

const Harness* harness_that_wrote(const std::string& help) {
  for (const Harness* const harness : harnesses) {
    if (harness->wrote_help(help)) return harness;
  }
  return nullptr;
}

const Harness& recognise_harness(const Ask& ask) {
  const Answer help = ask({"--help"});
  if (const Harness* const found = harness_that_wrote(help.output + help.errors)) return *found;
  const std::string names = join(harness_names(), ", ");
  throw Error(help.succeeded ? "its --help is not that of a known harness (" + names + ")"
                             : "with --help it " + help.failure,
              "give its path as 'command', and as 'harness' one of: " + names);
}

std::vector<std::string> Request::names() const {
  std::vector<std::string> all(cases.size());
  std::ranges::transform(cases, all.begin(), &CaseName::name);
  return all;
}

std::string output_of(const Answer& answer) {
  if (answer.succeeded) return answer.output;
  throw Error("it " + answer.failure,
              "check that the build makes this program, and that it is of that harness");
}

std::string_view start_of(std::string_view name) {
  std::size_t end = 400;
  while (end < name.size() && (name[end] & 0xC0) == 0x80) ++end;
  return name.substr(0, end);
}

Arguments plugin_arguments(const Request& request) {
  Arguments arguments{fmt::format("--perfgate-output={}", output_placeholder),
                      fmt::format("--perfgate-seconds={:f}", request.length.seconds)};
  if (request.runs_all) arguments.emplace_back("--perfgate-all");
  for (std::size_t i = 0; i < request.cases.size(); ++i) {
    const Length& length = request.lengths.empty() ? request.length : request.lengths[i];
    // As in a URL, so that no part of a name is taken for a placeholder.
    const std::string name = replace_all(std::string(start_of(request.cases[i].name)), "%", "%25");
    arguments.push_back(fmt::format("--perfgate-case={:f},{},{},{},{}", length.seconds,
                                    length.iterations * length.rounds, length.rounds,
                                    length.warm_up_iterations, replace_all(name, "{", "%7B")));
  }
  return arguments;
}

std::string exactly(const std::vector<std::string>& texts) {
  std::vector<std::string> choices;
  for (const std::string& text : texts) {
    std::string expression = "^";
    for (const char letter : start_of(text)) {
      if (std::string_view(R"(\^$.|?*+()[{)").find(letter) != std::string_view::npos)
        expression += '\\';
      // So no part of a name is taken for a placeholder.
      expression += letter == '}' ? "[}]" : std::string(1, letter);
    }
    add_once(choices, expression + (start_of(text) == text ? "$" : ""));
  }
  return join(choices, "|");
}

}  // namespace perfgate::workload
