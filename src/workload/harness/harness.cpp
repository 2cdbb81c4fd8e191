#include "workload/harness/harness.hpp"

#include <fmt/format.h>

#include <array>

#include "formats/formats.hpp"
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

bool claim_by_name(Identity& result, const std::string& name, const std::string& head_name) {
  if (result.name != name) return false;
  result.name = head_name;
  return true;
}

std::string output_of(const Answer& answer) {
  if (answer.succeeded) return answer.output;
  throw Error("it " + answer.failure,
              "check that the build makes this program, and that it is of that harness");
}

formats::Results results_in(const Answer& answer, const char* format) {
  return formats::read(format, {answer.written, "its list"});
}

Arguments plugin_arguments(const std::vector<std::string>& names, const Length& length) {
  Arguments arguments{fmt::format("--perfgate-seconds={:f}", length.seconds),
                      fmt::format("--perfgate-output={}", output_placeholder)};
  for (const std::string& name : names) {
    const auto own = length.iterations_by_case.find(name);
    arguments.push_back("--perfgate-case=" +
                        replace_all(replace_all(name, "%", "%25"), "{", "%7B"));
    arguments.push_back(
        fmt::format("--perfgate-iterations={}",
                    own == length.iterations_by_case.end() ? length.iterations : own->second));
  }
  return arguments;
}

std::string exactly(const std::vector<std::string>& texts) {
  std::vector<std::string> choices;
  for (const std::string& text : texts) {
    std::string expression = "^";
    for (const char letter : text) {
      if (std::string_view(R"(\^$.|?*+()[{)").find(letter) != std::string_view::npos)
        expression += '\\';
      expression += letter;
    }
    add_once(choices, expression + "$");
  }
  return join(choices, "|");
}

}  // namespace perfgate::workload
