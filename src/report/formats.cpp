#include "report/formats.hpp"

#include <array>

#include "model/json/history.hpp"
#include "model/json/report.hpp"
#include "report/markdown/markdown.hpp"
#include "report/trends.hpp"

namespace perfgate::report {
namespace {

template <std::string (*Render)(const Report&)>
std::string unlimited(const Report& report, const Limits& /*limits*/) {
  return Render(report);
}

std::string limited_markdown(const Report& report, const Limits& limits) {
  return to_markdown(report, limits.markdown_bytes);
}

constexpr std::array all_formats{
    Format{"json", "the JSON report", Syntax::json, unlimited<to_json>, to_json},
    Format{"junit", "JUnit XML", Syntax::xml, unlimited<to_junit>, nullptr, true},
    Format{"markdown", "Markdown", Syntax::plain, limited_markdown},
    Format{"html", "one self-contained web page", Syntax::xml, unlimited<to_html>, to_html},
};

}  // namespace

std::span<const Format> formats() {
  return all_formats;
}

}  // namespace perfgate::report
