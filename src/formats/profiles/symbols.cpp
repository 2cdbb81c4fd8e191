#include "formats/profiles/symbols.hpp"

#include <boost/core/demangle.hpp>

#include "util/regex.hpp"

namespace perfgate::formats {

std::string function_name(std::string_view symbol) {
  static const ByteRegex version("@@?[A-Z][A-Z0-9_.]+$");
  static const ByteRegex of_this_build(
      R"((?: \[clone [^\]]*\]|\.(?:isra|constprop|part|lto_priv|llvm|cold)\.\d+|\.cold|::h[0-9a-f]{16})+$)");
  std::string name(symbol);
  if (name.find('@') != std::string::npos) RE2::Replace(&name, version, "");
  if (name.starts_with("_Z")) name = boost::core::demangle(name.c_str());
  RE2::Replace(&name, of_this_build, "");
  return name;
}

std::optional<std::string> jit_function_name(std::string_view symbol) {
  static const ByteRegex of_v8(
      R"((?:JS|LazyCompile|Function|Script|Eval):[~^+*']*(.*?) ?(\S*/)?([^/\s]*?)(?:\?\S*?)?:\d+(?::\d+)?)");
  static const ByteRegex of_the_jvm(R"((?:\S+ )?([^\s(]+\.[^\s(]+)\(.*\))");
  static const ByteRegex of_a_runtime(R"(^(node:|(javax?|jdk|sun)\.))");
  static const ByteRegex of_this_run(R"((\$\$Lambda)[$/][^.]*)");
  const std::string text(symbol);
  std::string name;
  std::string folder;
  std::string file;
  if (RE2::FullMatch(text, of_v8, &name, &folder, &file)) {
    if (RE2::PartialMatch(folder + file, of_a_runtime)) return std::nullopt;
    return (name.empty() ? "anonymous" : name) + " (" + file + ")";
  }
  if (!RE2::FullMatch(text, of_the_jvm, &name) || RE2::PartialMatch(name, of_a_runtime))
    return std::nullopt;
  RE2::GlobalReplace(&name, of_this_run, R"(\1)");
  return name;
}

std::optional<SourceLine> jit_source_line(std::string_view symbol) {
  static const ByteRegex place(R"( (?:file://)?(/.*\.[cm]?js)(?:\?\S*?)?:(\d+)(?::\d+)?$)");
  SourceLine source;
  return RE2::PartialMatch(std::string(symbol), place, &source.first, &source.second)
             ? std::optional(source)
             : std::nullopt;
}

bool is_address(std::string_view symbol) {
  return symbol.starts_with("0x") &&
         symbol.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
}

std::string unnamed_code_in(std::string_view object) {
  std::string_view file = object.substr(object.rfind('/') + 1);
  if (const auto version = file.find(".so."); version != std::string_view::npos)
    file = file.substr(0, version + 3);
  if (file.starts_with('[')) return std::string(file);
  return file.empty() || file.starts_with('?') ? "[unknown]" : "[" + std::string(file) + "]";
}

}  // namespace perfgate::formats
