#include "workspace/venv_tool.hpp"

#include "util/embedded.hpp"

namespace perfgate::workspace {

std::string_view venv_tool_for(const Command& command) {
  return command.mentions(venv_tool) ? embedded_files().at("templates/perfgate_venv.py") : "";
}

void offer_venv_tool(const Command& command, const fs::path& tmp, Isolation& isolation) {
  const std::string_view source = venv_tool_for(command);
  if (source.empty()) return;
  const fs::path program = tmp / "perfgate-tools" / venv_tool;
  publish_file(program, "#!/usr/bin/env python3\n" + std::string(source));
  fs::permissions(program, fs::perms::owner_exec, fs::perm_options::add);
  isolation.search_first("PATH", program.parent_path());
}

}  // namespace perfgate::workspace
