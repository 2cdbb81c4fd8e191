#pragma once

#include <string>
#include <string_view>

namespace perfgate::report {

// For a table cell or the middle of a line. It renders as itself on GitHub: no markup, link,
// mention or emoji. Very long text is cut short.
std::string markdown_text(std::string_view text);

// A fenced block that nothing in `text` can close.
std::string markdown_block(std::string_view text);

}  // namespace perfgate::report
