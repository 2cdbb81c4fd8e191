#include "measure/harness.hpp"

#include <array>

#include "util/error.hpp"

namespace perfgate::measure {

namespace {

// In the order of config::HarnessKind.
constexpr std::array harnesses{&google_benchmark_harness, &catch2_harness, &go_harness};

}  // namespace

std::optional<config::HarnessKind> harness_that_wrote(const std::string& help) {
  for (std::size_t i = 0; i < harnesses.size(); ++i) {
    if (harnesses.at(i)->wrote_help(help)) return static_cast<config::HarnessKind>(i);
  }
  return std::nullopt;
}

const Harness& find_harness(config::HarnessKind kind, const Ask& ask) {
  if (kind != config::HarnessKind::automatic) return *harnesses.at(static_cast<std::size_t>(kind));
  const Answer help = ask({"--help"});
  if (const auto found = harness_that_wrote(help.output + help.errors))
    return find_harness(*found, ask);
  throw Error(help.succeeded
                  ? "its --help is not that of Google Benchmark, Catch2 or a Go test binary"
                  : "with --help it " + help.failure,
              R"(give its path as 'command', and harness = "google-benchmark", "catch2" or "go")");
}

std::string output_of(const Answer& answer) {
  if (answer.succeeded) return answer.output;
  throw Error("it " + answer.failure,
              "check that the build makes this program, and that it is of that harness");
}

std::string exactly(std::string_view text) {
  std::string expression = "^";
  for (const char letter : text) {
    if (std::string_view(R"(\^$.|?*+()[{)").find(letter) != std::string_view::npos)
      expression += '\\';
    expression += letter;
  }
  return expression + "$";
}

}  // namespace perfgate::measure
