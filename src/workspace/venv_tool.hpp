#pragma once

#include "workspace/isolation.hpp"

// The program by which a build gives its tree a Python environment: templates/perfgate_venv.py.
namespace perfgate::workspace {

inline constexpr std::string_view venv_tool = "perfgate-venv";
inline constexpr std::string_view how_to_use_the_venv_tool =
    R"(give each side its own Python environment: add [build] with command = "perfgate-venv", )"
    "and start the benchmark's command with .venv/bin/python";

// Its source, if the command names it. Empty if not.
std::string_view venv_tool_for(const Command& command);
// Puts it on the PATH of a command that names it. `tmp` is the side's own.
void offer_venv_tool(const Command& command, const fs::path& tmp, Isolation& isolation);

}  // namespace perfgate::workspace
