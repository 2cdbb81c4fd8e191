#include "os/process/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "os/process/service.hpp"
#include "os/process/supervisor.hpp"
#include "os/process/turns/umpire.hpp"
#include "os/signals.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::os {

std::optional<fs::path> find_program(const Launch& launch) {
  const std::string& name = launch.arguments.front();
  if (name.find('/') != std::string::npos) return name;
  const auto path = launch.environment.find("PATH");
  for (const auto& folder :
       split(path == launch.environment.end() ? "/usr/bin:/bin" : path->second, ':')) {
    const fs::path candidate = launch.directory / folder / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string Finished::last_lines(std::size_t count) const {
  const std::string text(trim(masked_output(clean_text(tail))));
  if (text.empty()) return {};
  const auto lines = split(text, '\n');
  constexpr std::size_t longest = 400;
  std::string excerpt;
  for (std::size_t i = lines.size() - std::min(count, lines.size()); i < lines.size(); ++i) {
    const std::string& line = lines[i];
    excerpt += "\n  | ";
    excerpt += line.size() <= longest ? line
                                      : printable(fmt::format("{} ... {}", line.substr(0, 250),
                                                              line.substr(line.size() - 150)));
  }
  return excerpt;
}

Finished run(const Launch& launch) {
  return run_together({&launch, 1}).front();
}

std::vector<Finished> run_together(std::span<const Launch> launches) {
  const bool interruptible = !launches.front().despite_interrupts;
  if (interruptible) throw_if_interrupted();
  if (launches.front().service) return {run_with_its_service(launches.front())};
  std::vector<Finished> all(launches.size());
  std::vector<std::optional<Supervisor>> supervisors(launches.size());
  std::optional<Umpire> umpire;
  if (launches.front().turns) umpire.emplace(launches);
  const std::vector<int> requests = umpire ? umpire->descriptors() : std::vector<int>();
  for (std::size_t i = 0; i < launches.size(); ++i)
    all[i].failure = start(launches[i], supervisors[i]);
  while (serve(supervisors, interruptible, std::numeric_limits<int>::max(), requests)) {
    if (umpire) umpire->serve(supervisors);
  }
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (supervisors[i]) all[i] = supervisors[i]->finish();
    if (umpire) all[i].turns = umpire->taken_by(i);
  }
  return all;
}

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

}  // namespace perfgate::os
