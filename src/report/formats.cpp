#include "report/formats.hpp"

#include <array>

#include "model/json/history.hpp"
#include "model/json/report.hpp"
#include "report/markdown/markdown.hpp"
#include "report/trends.hpp"

namespace perfgate::report {
namespace {

template <std::string (*Render)(const Report&)>
std::string unlimited(const Report& report, std::size_t /*markdown_bytes*/) {
  return Render(report);
}

constexpr std::array all_formats{
    Format{"json", "the JSON report", Syntax::json, unlimited<to_json>, to_json},
    Format{"junit", "JUnit XML", Syntax::xml, unlimited<to_junit>, nullptr, true},
    Format{"markdown", "Markdown", Syntax::plain, to_markdown},
    Format{"html", "one self-contained web page", Syntax::xml, unlimited<to_html>, to_html},
};

}  // namespace

std::span<const Format> formats() {
  return all_formats;
}

}  // namespace perfgate::report
