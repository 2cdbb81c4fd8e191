#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/profiles.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

constexpr std::string_view markup = "</script><img src=//x.invalid/ onerror=document.title=1>&amp;";

bool has_browser(const Sandbox& box) {
  if (box.try_sh("command -v chromium chromedriver && /usr/bin/python3 -c 'import selenium'")
          .status == 0)
    return true;
  skip("it needs chromium, chromedriver and python3-selenium");
  return false;
}

// What the steps print. support/browser.py describes them.
std::vector<std::string> browse(const Sandbox& box, const std::string& steps) {
  box.write("steps", steps);
  return split(
      box.sh(shell_quote(PERFGATE_SOURCE_DIR "/tests/support/browser.py") + " page.html <steps"),
      '\n');
}

}  // namespace

TEST_CASE("the HTML report sorts and filters and is whole without scripts") {
  const Sandbox box;
  if (!has_browser(box)) return;
  for (const auto& [file, factor] : std::map<std::string, double>{{"a", 1}, {"b", 2}}) {
    std::string rows = "benchmark,metric,value,unit\n";
    for (int run = 0; run < 8; ++run) {
      const double value = 100 + run % 2;
      rows += fmt::format("same,t,{},ms\nslow,t,{},ms\n{},t,{},ms\n", value, value * factor, markup,
                          value / factor);
    }
    box.write(file, rows);
  }
  CHECK(box.perfgate("judge a b --html page.html").status == 1);
  const std::string shown =
      "print [...document.querySelectorAll('#results tbody tr')].filter(r => r.offsetHeight).map(r "
      "=> r.cells[0].innerText).join()";
  const std::string paper = "print getComputedStyle(document.body).backgroundColor";
  const auto seen = browse(box, fmt::format(R"(open
      print document.querySelector('h1').innerText
      {0}
      click #results th:nth-child(5)
      {0}
      type input SAM
      {0}
      {1}
      open dark
      {1}
      type select improved
      {0}
      open jenkins
      {0}
      print [document.images.length, document.querySelectorAll('button').length, document.querySelector('input').offsetHeight].join()
      print document.querySelectorAll('#results svg circle').length + ' ' + document.querySelectorAll('details figure svg').length
      requests)",
                                            shown, paper));
  const std::string odd(markup);
  CHECK(seen == std::vector<std::string>{
                    "FAIL: 'slow' regressed: t +100.0% against a threshold of 5%.",
                    "slow," + odd + ",same", odd + ",same,slow", "same", "rgb(255, 255, 255)",
                    "rgb(20, 23, 27)", odd, "slow," + odd + ",same", "0,0,0", "3 3", "[]"});
}

TEST_CASE("the HTML explanation has the regions and a flame graph") {
  const Sandbox box;
  if (!has_browser(box)) return;
  const std::string odd = replaced(std::string(markup), ";", "");
  box.write("a", fmt::format("main;{} 10\nmain;old 30\nmain;same 20\n", odd));
  box.write("b", fmt::format("main;{} 50\nmain;same 20\n", odd));
  CHECK(box.perfgate("explain a b --html page.html").status == 0);
  const auto seen = browse(box, R"(open jenkins
      print [...document.querySelectorAll('.regions tbody tr')].map(r => r.cells[0].innerText).join()
      print [...document.querySelectorAll('.flame svg svg')].map(b => b.querySelector('text').textContent.trim() + ':' + Math.round(b.width.baseVal.value / 11.5)).join()
      print document.images.length
      requests)");
  CHECK(seen == std::vector<std::string>{odd + ",old",
                                         "▲ all +16.7%:100,▲ main +16.7%:100,▲ " + odd +
                                             " +400.0%:50,▼ old -100.0%:30,same:20",
                                         "0", "[]"});
}

}  // namespace perfgate::testing
