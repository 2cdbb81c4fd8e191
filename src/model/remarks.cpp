#include "model/remarks.hpp"

#include <fmt/format.h>

#include <cctype>

namespace perfgate {
namespace {

std::string as_sentence(std::string clause) {
  if (clause.empty()) return clause;
  clause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(clause.front())));
  return clause + ".";
}

}  // namespace

Warning Doubt::as_warning() const {
  return {kind, std::string(trim(as_sentence(problem.cause) + " " + as_sentence(problem.fix)))};
}

Problem Doubt::as_error() const {
  return {problem.cause,
          fmt::format(R"({}; if this is intended, give the benchmark allow = ["{}"])", problem.fix,
                      name_of(kind)),
          problem.detail};
}

void Remarks::warn(Warning warning) {
  if (std::ranges::find(warnings, warning) == warnings.end())
    warnings.push_back(std::move(warning));
}

void Remarks::add(const Remarks& more) {
  for (const Warning& warning : more.warnings) warn(warning);
  for (const std::string& notice : more.notices) add_once(notices, notice);
  for (const std::string& aside : more.asides) add_once(asides, aside);
}

}  // namespace perfgate
