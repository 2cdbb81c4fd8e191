#pragma once

#include <cstdint>
#include <optional>
#include <string>

// The values of flags. Each gives nothing for text that is no such value.
namespace perfgate::cli {

std::optional<std::uint64_t> parse_count(const std::string& text);
std::optional<std::uint64_t> parse_positive(const std::string& text);
std::optional<double> parse_steps(const std::string& text);
std::optional<std::uint64_t> parse_bytes(const std::string& text);
std::optional<std::uint64_t> parse_markdown_limit(const std::string& text);

}  // namespace perfgate::cli
