#include "config/platform.hpp"

#include <algorithm>
#include <map>

#include "os/machine.hpp"

namespace perfgate::config {
namespace {

// Each spelling, and the name that uname has for it.
const std::map<std::string, std::string>& platform_names() {
  static const std::map<std::string, std::string> names{
      {"linux", "linux"},     {"macos", "darwin"},    {"darwin", "darwin"},
      {"osx", "darwin"},      {"windows", "windows"}, {"freebsd", "freebsd"},
      {"x86_64", "x86_64"},   {"amd64", "x86_64"},    {"x64", "x86_64"},
      {"aarch64", "aarch64"}, {"arm64", "aarch64"},   {"arm", "armv7l"},
      {"i686", "i686"},       {"x86", "i686"},        {"ppc64le", "ppc64le"},
      {"riscv64", "riscv64"}, {"s390x", "s390x"},     {"loongarch64", "loongarch64"}};
  return names;
}

bool is_any_this_platform(const Value& value) {
  const auto names = value.texts();
  value.expect(!names.empty(), "one platform or more", R"(["linux-x86_64"])");
  return std::ranges::count_if(
             names, [&](const std::string& name) { return is_this_platform(name, value); }) > 0;
}

}  // namespace

bool is_this_platform(const std::string& name, const Value& place) {
  static const std::string architecture = os::this_machine().architecture;
  std::string parts = lower_case(name);
  std::ranges::replace(parts, '/', '-');
  bool holds = true;
  for (const std::string& part : split(parts, '-')) {
    const auto known = platform_names().find(part);
    if (known == platform_names().end()) {
      std::vector<std::string> valid;
      for (const auto& [spelling, own] : platform_names()) valid.push_back(spelling);
      place.fail(quote(part) + " is no OS or architecture that perfgate knows",
                 suggest(part, valid));
    }
    holds = holds && (known->second == "linux" || known->second == architecture);
  }
  return holds;
}

bool includes_this_platform(const Value& only_on) {
  if (!only_on.node().is_table()) return is_any_this_platform(only_on);
  const Table table = only_on.table({"os", "arch"});
  bool holds = true;
  for (const char* const name : {"os", "arch"}) {
    if (const auto key = table.find(name)) holds = is_any_this_platform(*key) && holds;
  }
  return holds;
}

}  // namespace perfgate::config
