#include "workload/inspect/requirements.hpp"

#include <algorithm>
#include <vector>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workload {
namespace {

// 1.2 and 1.2.0 are one version.
std::string plain_version(std::string version) {
  while (version.ends_with(".0")) version.resize(version.size() - 2);
  return version;
}

std::vector<double> numbers_of(const std::string& version) {
  std::vector<double> numbers;
  for (const std::string& part : split(plain_version(version), '.'))
    numbers.push_back(parse_number(part).value_or(0));
  return numbers;
}

void add_clauses(const std::string& clauses, Requirement& requirement) {
  static const ByteRegex clause(R"(([<>=!~^]*) *v?(\d[\w.*+!-]*))");
  re2::StringPiece rest(clauses);
  for (std::string sign, version; RE2::FindAndConsume(&rest, clause, &sign, &version);) {
    if (sign.starts_with('>') || sign.starts_with('~') || sign == "^")
      requirement.floors.insert(version);
    if (sign.starts_with('>')) continue;
    if (sign.find_first_not_of('=') == std::string::npos &&
        version.find_first_of("*x") == std::string::npos) {
      requirement.pins.insert(plain_version(version));
    } else if (sign == "^") {
      requirement.limits.insert(
          sign + version.substr(0, version.find('.', version.starts_with("0.") ? 2 : 0)));
    } else {
      requirement.limits.insert(
          sign + (sign.starts_with('~') ? version.substr(0, version.rfind('.')) : version));
    }
  }
}

}  // namespace

void Requirement::read(const std::string& package, const std::string& path, std::string text) {
  static const ByteRegex comment(R"((?m)(^|\s)#.*)");
  static const RE2 separator(R"(\\[-.]|_)");
  static const RE2 lock_file(R"(lock|shrinkwrap)");
  // Names and versions are ASCII, in whichever encoding the file is.
  std::erase_if(text, [](char byte) { return static_cast<signed char>(byte) <= 0; });
  RE2::GlobalReplace(&text, comment, "");
  std::string name = RE2::QuoteMeta(package);
  RE2::GlobalReplace(&name, separator, "[-_.]");

  // A lock file names a package many times, and gives its version once.
  const ByteRegex locked(R"re((?im)(?:^name = ")re" + name + R"re("\s+version = |[/"])re" + name +
                         R"re(": *\{[^{}]*?"version": *|^"?)re" + name +
                         R"re(@.*\s+version:? |^ +['/]?)re" + name +
                         R"re([@/])"?=*(\d[\w.+!-]*))re");
  const ByteRegex asked(
      R"re((?im)(?:^|[\s"',]))re" + name +
      R"re((?:\[[^\]\n]*\])?)re"
      R"re((?:["']? *[:=] *(?:\{[^}\n]*version *= *)?["']|[ (]*))re"
      R"re((?:((?:[<>=!~^]* *v?\d[\w.*+!-]*[ ,|]*)+)|(?:@ *)?((?:[\w+]+:|\.\.?/)[^\s"']+)|["';*\r]|$))re");
  const ByteRegex from_git(R"re((?i)(?:name = ")re" + name +
                           R"re("\s+version.*\s+source = \{ git = |/)re" + name +
                           R"re(": *\{[^{}]*?"resolved": *)"([^"]*#\w+)")re");
  bool is_locked = false;
  if (RE2::PartialMatch(path.substr(path.rfind('/') + 1), lock_file)) {
    re2::StringPiece rest(text);
    for (std::string version; RE2::FindAndConsume(&rest, locked, &version); is_locked = true)
      pins.insert(plain_version(version));
    if (std::string address; RE2::PartialMatch(text, from_git, &address)) addresses.insert(address);
  }
  is_declared = is_declared || is_locked;
  re2::StringPiece rest(text);
  for (std::string clauses, address;
       !is_locked && RE2::FindAndConsume(&rest, asked, &clauses, &address); is_declared = true) {
    add_clauses(clauses, *this);
    if (!address.empty()) addresses.insert(address);
  }
}

bool Requirement::accepts(const std::set<std::string>& installed, const Requirement& other) const {
  if (addresses != other.addresses) return false;
  if (!pins.empty()) {
    return pins == other.pins ||
           (!installed.empty() && std::ranges::all_of(installed, [&](const std::string& version) {
             return pins.contains(plain_version(version));
           }));
  }
  const auto is_too_old = [&](const std::string& version) {
    return std::ranges::any_of(floors, [&](const std::string& floor) {
      return !other.floors.contains(floor) && numbers_of(version) < numbers_of(floor);
    });
  };
  return other.pins.empty() && limits == other.limits &&
         std::ranges::none_of(installed, is_too_old);
}

std::string Requirement::text() const {
  std::vector<std::string> parts(pins.begin(), pins.end());
  parts.insert(parts.end(), addresses.begin(), addresses.end());
  if (parts.empty()) {
    for (const std::string& floor : floors) parts.push_back(">=" + floor);
    parts.insert(parts.end(), limits.begin(), limits.end());
  }
  return !parts.empty() ? join(parts, ", ") : is_declared ? "any version" : "none";
}

}  // namespace perfgate::workload
