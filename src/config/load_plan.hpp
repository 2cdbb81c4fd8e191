#pragma once

#include <optional>
#include <string_view>

#include "config/plan.hpp"

namespace perfgate::config {

// The nearest perfgate.toml in `folder` or above it, no higher than the top of the repository.
std::optional<fs::path> find_config(const fs::path& folder);

// Each throws Error with the file and line.
Plan load_plan(const fs::path& file, const KindReaders& kinds);
Plan parse_plan(std::string_view text, const fs::path& file, const KindReaders& kinds);

}  // namespace perfgate::config
