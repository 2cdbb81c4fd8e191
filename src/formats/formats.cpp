#include "formats/formats.hpp"

#include <algorithm>
#include <sstream>

#include "formats/document.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/profile_results.hpp"
#include "formats/profiles/profiles.hpp"
#include "formats/results/forms.hpp"
#include "util/error.hpp"

namespace perfgate::formats {
namespace {

// Empty if it has no results.
std::string format_of(const Document& document, const std::string& text) {
  try {
    return read_results(any_format, document, text).format;
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names{gated_profile_formats.begin(), gated_profile_formats.end()};
  for (const JsonForm& form : json_forms()) add_once(names, std::string(form.format));
  for (const TextForm& form : text_forms()) add_once(names, std::string(form.format));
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
  static const std::map<std::string, std::string> read_by{
      {"libtest", "criterion"}, {"iai", "gungraun"}, {"iai-callgrind", "gungraun"}};
  const auto other = read_by.find(format);
  throw Error("unknown format " + quote(format),
              other != read_by.end() ? "use " + quote(other->second) : suggest(format, names));
}

Results read(const std::string& format, const Document& document) {
  const std::string wanted = format.empty() ? std::string(any_format) : format;
  check_format_name(wanted);
  if (trim(without_byte_order_mark(document.text)).empty()) {
    throw NoResults(
        {document.name + ":1: it is empty", "check that the benchmark ran and wrote its results"},
        NoResults::Holds::other_text);
  }
  std::string text = plain_text(document.text);
  const auto read_as_profile = [&](const std::string& name) {
    std::istringstream source(text);
    return results_of(read_profile(name, source, document.name));
  };
  const bool holds_a_profile = starts_like_a_profile(text) || opens_tinyprofiler(text);
  if (is_profile_format(wanted)) {
    const std::string other = holds_a_profile ? "" : format_of(document, text);
    if (!other.empty()) throw not_that_format(wanted, document, other);
    return read_as_profile(wanted);
  }
  if (wanted == any_format && starts_like_a_profile(text)) return read_as_profile("");
  if (wanted == any_format && holds_a_profile && format_of(document, text).empty())
    return read_as_profile("tinyprofiler");
  return read_results(wanted, document, std::move(text));
}

}  // namespace perfgate::formats
