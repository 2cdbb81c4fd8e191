#include "report/text/errors.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "util/shell/command.hpp"
#include "util/text.hpp"

namespace perfgate::report {

std::string without_its_name(const std::string& text, const Result& result) {
  return replace_all(replace_all(text, quote(result.benchmark), "it"),
                     "--accept " + shell_quote(result.benchmark), "--accept NAME");
}

std::string SharedFault::text() const {
  Problem problem = first->fault.value_or(Fault()).problem;
  if (others.empty()) return problem.text();
  problem.detail += fmt::format("\n  The same goes for {}.", first_few(quote_each(others)));
  return problem.text();
}

std::vector<SharedFault> faults_of(const Report& report) {
  std::vector<SharedFault> faults;
  std::map<std::string, std::size_t> places;
  std::set<std::string> texts;
  for (const Result& result : report.results) {
    if (!result.fault || !texts.insert(result.fault->problem.text()).second) continue;
    // The lines of detail hold its own command, and so are left out of the comparison.
    const Problem& problem = result.fault->problem;
    const std::string output = problem.detail.substr(0, problem.detail.find("\n  command: "));
    const auto [place, is_new] = places.try_emplace(
        without_its_name(problem.cause + output + problem.fix, result), faults.size());
    if (is_new) {
      faults.push_back({&result});
    } else if (faults[place->second].first->benchmark != result.benchmark) {
      faults[place->second].others.push_back(result.benchmark);
    }
  }
  return faults;
}

std::string error_details(const Report& report) {
  std::string text;
  for (const SharedFault& fault : faults_of(report))
    text += fmt::format("{}: {}\n", fault.first->outcome == Outcome::pass ? "warning" : "error",
                        printable(fault.text()));
  if (report.problem) text += "error: " + printable(report.problem->text()) + "\n";
  return text;
}

}  // namespace perfgate::report
