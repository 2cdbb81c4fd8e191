#include "git/remote/client.hpp"

#include "os/process/run.hpp"

namespace perfgate::git {

Reply run_git(const fs::path& folder, const std::vector<std::string>& arguments,
              const Environment& more) {
  Reply reply;
  os::Launch launch{.arguments = {"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false"},
                    .directory = folder,
                    .environment = os::inherited_environment(),
                    .timeout = 30 * 60};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  forget_hook_variables(launch.environment);
  launch.environment["GIT_TERMINAL_PROMPT"] = "0";
  for (const auto& [name, value] : more) launch.environment[name] = value;
  launch.on_output = [&](os::Stream stream, std::string_view chunk) {
    if (stream == os::Stream::output) reply.output += chunk;
  };
  const os::Finished finished = os::run(launch);
  reply.last_lines = finished.last_lines(5);
  if (finished.failure) reply.failure = "git " + *finished.failure + reply.last_lines;
  return reply;
}

void forget_hook_variables(Environment& environment) {
  for (const char* const name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}) {
    environment.erase(name);
  }
}

}  // namespace perfgate::git
