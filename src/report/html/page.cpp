#include <fmt/format.h>

#include "report/html/parts.hpp"
#include "util/embedded.hpp"
#include "util/text.hpp"

namespace perfgate::report {

std::string html_text(std::string_view text) {
  return replace_all(with_markup_escaped(printable(text)), "\"", "&quot;");
}

std::string paragraph(std::string_view text, std::string_view tone) {
  return fmt::format("<p class=\"{}\">{}</p>\n", tone, html_text(text));
}

std::string number_cell(std::optional<double> order, std::string_view text) {
  return fmt::format(R"(<td align="right" data-sort="{}">{}</td>)",
                     order ? fmt::format("{:.9g}", *order) : "", html_text(text));
}

std::string table_of(std::string_view id, const std::vector<std::string_view>& headings,
                     const std::string& rows, std::string_view caption) {
  std::string html = fmt::format(
      R"(<div class="wide"><table class="{0}"{1} cellpadding="4"><caption>{2}</caption><thead><tr>)",
      id, id == "results" ? R"( id="results")" : "", caption);
  for (const std::string_view heading : headings) {
    html += heading.starts_with('<') ? fmt::format(R"(<th class="text">{}</th>)", heading.substr(1))
                                     : fmt::format("<th>{}</th>", heading);
  }
  return html + "</tr></thead><tbody>\n" + rows + "</tbody></table></div>\n";
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}</style>
</head>
<body>
{}<script>
{}{}</script>
</body>
</html>
)",
                     html_text(title), embedded_files().at("src/report/html/page.css"), body,
                     embedded_files().at("src/report/html/page.js"),
                     embedded_files().at("src/report/html/flame.js"));
}

}  // namespace perfgate::report
