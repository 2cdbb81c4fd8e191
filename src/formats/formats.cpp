#include "formats/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/profile_results.hpp"
#include "formats/profiles/profiles.hpp"
#include "formats/results/readers.hpp"
#include "util/error.hpp"

namespace perfgate::formats {
namespace {

struct JsonForm {
  std::string_view format;
  bool (*is)(const JsonField&);
  void (*read)(const JsonField&, Collector&);
};

struct TextForm {
  std::string_view format;
  bool (*is)(std::string_view);
  void (*read)(Collector&);
};

// In both, the most distinctive come first.
constexpr std::array json_forms{
    JsonForm{"pytest-benchmark", is_pytest_benchmark, read_pytest_benchmark},
    JsonForm{"google-benchmark", is_google_benchmark, read_google_benchmark},
    JsonForm{"benchmarkdotnet", is_benchmarkdotnet, read_benchmarkdotnet},
    JsonForm{"hyperfine", is_hyperfine, read_hyperfine},
    JsonForm{"jmh", is_jmh, read_jmh},
    JsonForm{"vitest", is_vitest, read_vitest},
    JsonForm{"gha-custom", is_gha_custom, read_gha_custom},
    JsonForm{"bencher", is_bencher, read_bencher},
    JsonForm{"swift", is_swift_json, read_swift_json}};
constexpr std::array text_forms{
    TextForm{"csv", is_csv, read_csv},
    TextForm{"catch2", is_catch2_xml, read_catch2_xml},
    TextForm{"catch2", is_catch2_console, read_catch2_console},
    TextForm{"criterion", is_criterion, read_criterion},
    TextForm{"criterion", is_libtest, read_libtest},
    TextForm{"wrk", is_wrk, read_wrk},
    TextForm{"go", is_go, read_go},
    TextForm{"graalwasm-memory", is_graalwasm_memory, read_graalwasm_memory},
    TextForm{"benchview", is_benchview, read_benchview},
    TextForm{"swift", is_swift, read_swift}};

// Empty if the document is not of the wanted format.
std::optional<Results> read_as(std::string_view wanted, const Document& document) {
  static const Expression opening(R"(^[ \t]*(\{\s*("|\z)|\[\s*(\{|\]|\z)))");
  const std::string_view text = document.text;
  std::optional<Collector> out;
  const auto allows = [&](std::string_view format) {
    return wanted == any_format || wanted == format;
  };
  // The first form that fits settles the format.
  const auto collector_for = [&](std::string_view format) -> Collector& {
    wanted = format;
    return out ? *out : out.emplace(document, std::string(format));
  };

  std::optional<Error> broken_json;
  try {
    // Log lines may stand around the JSON, and the output of several programs may follow on.
    std::optional<JsonDocument> json;
    for (auto at = opening.find(text); at != std::string_view::npos; at = opening.find(text, at)) {
      if (!json)
        json.emplace(text, document.name, "give the harness's whole output, as it was written");
      const JsonField root = json->value_at(at);
      for (const auto& [format, is, read] : json_forms) {
        if (allows(format) && is(root)) read(root, collector_for(format));
      }
    }
  } catch (const Error& error) {
    if (out) throw;
    broken_json = error;  // It may be a mere log line, in a text format.
  }
  // cargo bench can run both of Rust's harnesses, so every form of the format gets its turn.
  for (const auto& [format, is, read] : text_forms) {
    if (allows(format) && is(text)) read(collector_for(format));
  }
  if (!out && broken_json) throw Error(*broken_json);
  return out ? std::optional(std::move(out->results)) : std::nullopt;
}

// Without colour codes or a byte-order mark, and with every line ending in LF.
std::string plain_text(std::string_view text) {
  std::string plain = without_colour(without_byte_order_mark(text));
  if (plain.find('\r') == std::string::npos) return plain;
  static const RE2 line_end("\r+\n?", RE2::Latin1);
  RE2::GlobalReplace(&plain, line_end, "\n");
  return plain;
}

std::optional<std::string> other_format(const Document& document) {
  try {
    if (const auto other = read_as(any_format, document)) return other->format;
  } catch (const Error&) {
    // It is no whole file of another format either.
  }
  return std::nullopt;
}

Error not_that_format(const std::string& format, const Document& document) {
  if (format == any_format) {
    return {document.name + ":1: this is in no format that perfgate knows",
            "give the output of one of: " + join(format_names(), ", ") +
                " (for google-benchmark, its JSON; for csv, with a header "
                "'benchmark,metric,value,unit')"};
  }
  std::string fix = format == "csv"
                        ? "write a header 'benchmark,metric,value,unit', then a row for each sample"
                        : "check that the harness ran, and wrote this format";
  if (const auto other = other_format(document))
    fix = fmt::format("it looks like {}: name that format, or none", *other);
  return {fmt::format("{}:1: this is not {}", document.name,
                      format == "csv" ? "perfgate's csv" : format + " output"),
          fix};
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names{gated_profile_formats.begin(), gated_profile_formats.end()};
  for (const JsonForm& form : json_forms) add_once(names, std::string(form.format));
  for (const TextForm& form : text_forms) add_once(names, std::string(form.format));
  std::sort(names.begin(), names.end());
  return names;
}

Habits habits_of(std::string_view format) {
  if (format == "tau") return {.folder_variable = "PROFILEDIR"};
  return {.counts_instructions = format == "callgrind", .times_one_iteration = format == "swift"};
}

void check_format_name(const std::string& format) {
  const auto names = format_names();
  if (format == any_format || std::find(names.begin(), names.end(), format) != names.end()) return;
  if (format == "folded") {
    throw Error("folded stacks have no unit, so their totals cannot be gated",
                "compare them with 'perfgate explain'");
  }
  throw Error("unknown format " + quote(format),
              format == "libtest" ? "use 'criterion'" : suggest(format, names));
}

Results read(const std::string& format, const Document& document) {
  const std::string wanted = format.empty() ? std::string(any_format) : format;
  check_format_name(wanted);
  if (trim(without_byte_order_mark(document.text)).empty()) {
    throw Error(document.name + ":1: it is empty",
                "check that the benchmark ran and wrote its results");
  }
  if (const auto zero = document.text.find('\0'); zero != std::string_view::npos) {
    throw Error(fmt::format("{}:{}: this is not UTF-8 text (it may be UTF-16, or binary)",
                            document.name, line_number(document.text, zero)),
                "save it as UTF-8");
  }
  const std::string text = plain_text(document.text);
  const Document plain{text, document.name};
  const auto read_as_profile = [&](const std::string& name) {
    std::istringstream source(text);
    return results_of(read_profile(name, source, document.name));
  };
  if (is_profile_format(wanted)) {
    if (!starts_like_a_profile(text) && !opens_tinyprofiler(text) && other_format(plain))
      throw not_that_format(wanted, plain);
    return read_as_profile(wanted);
  }
  if (wanted == any_format && starts_like_a_profile(text)) return read_as_profile("");
  auto results = read_as(wanted, plain);
  if (!results && wanted == any_format && opens_tinyprofiler(text))
    return read_as_profile("tinyprofiler");
  if (!results) throw not_that_format(wanted, plain);

  if (results->readings.empty() &&
      std::all_of(results->absences.begin(), results->absences.end(),
                  [](const Absence& each) { return each.kind == Absence::Kind::ignored; })) {
    throw Error(fmt::format("{}:{}: this {} output ends with no benchmark's result", document.name,
                            line_number(document.text, document.text.size()), results->format),
                "check that the harness ran its benchmarks, and that the file is not cut off");
  }
  return std::move(*results);
}

}  // namespace perfgate::formats
