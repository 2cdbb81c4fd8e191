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
      print document.querySelectorAll('#results svg circle').length + ' ' + document.querySelectorAll('details .plot').length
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

TEST_CASE("the flame graph keeps names readable, and zooms and searches by mouse and keyboard") {
  const Sandbox box;
  if (!has_browser(box)) return;
  const auto function = [](const std::string& name) {
    return fmt::format(
        "std::vector<int, std::allocator<int> > app::detail::{}<std::basic_string<char>, "
        "std::map<int, long> >"
        "(std::vector<int, std::allocator<int> > const&, unsigned long) const",
        name);
  };
  for (const auto& [file, cost] : std::map<std::string, int>{{"a", 10}, {"b", 110}}) {
    box.write(file, fmt::format("main;{} 400\nmain;{};{} {}\n", function("idle"), function("parse"),
                                function("scan"), cost));
  }
  CHECK(box.perfgate("explain a b --html page.html").status == 0);
  const std::string labels =
      "print [...document.querySelectorAll('.flame svg svg:not([display=none]) "
      "text')].slice(2).map(t => t.textContent).join('|')";
  const std::string detail =
      "print document.querySelector('.flame .detail').innerText.replace(/<.*const/, '')";
  const auto seen = browse(box, fmt::format(R"(open
      {0}
      print document.querySelector('.path').innerText
      width 390
      open
      {0}
      click [data-bare$=parse]
      {0}
      press ESCAPE ARROW_LEFT
      {1}
      type .flame>p>input SCAN
      print document.querySelectorAll('.found').length
      press ENTER ENTER
      {1}
      print document.querySelector('[data-bare$=scan]').width.baseVal.value > 300
      hover [data-bare=main]
      {1})",
                                            labels, detail));
  CHECK(seen == std::vector<std::string>{
                    "app::detail::idle|▲ app::detail::parse +1000%|▲ app::detail::scan +1000%",
                    "Call path: main > app::detail::parse > app::detail::scan",
                    "app::detail::idle|▲ …::parse|▲ …l::scan",
                    "▲ app::detail::parse +1000%|▲ app::detail::scan +1000%",
                    "std::vector: 400 on base, 400 on head, 0.0%", "1",
                    "std::vector: 10 on base, 110 on head, +1000%", "True",
                    "main: 410 on base, 510 on head, +24.4%"});
}

TEST_CASE("the flame graph shows a function that grew deep down, or under many callers") {
  const Sandbox box;
  if (!has_browser(box)) return;
  for (const auto& [file, cost] : std::map<std::string, int>{{"a", 1}, {"b", 11}}) {
    std::string stacks = "main;idle 10000\nmain";
    for (int depth = 0; depth < 100; ++depth) stacks += fmt::format(";level{}", depth);
    stacks += fmt::format(";deep {}\n", 50 * cost);
    for (int caller = 0; caller < 40; ++caller)
      stacks += fmt::format("main;caller{};common {}\n", caller, cost);
    box.write(file, stacks);
  }
  CHECK_THAT(box.perfgate("explain a b --html page.html").out,
             has("main > level0") && has("level99 > deep"));
  const auto count = [](const std::string& name) {
    return fmt::format(
        "print document.querySelectorAll('[data-function=\"{}\"][data-arrow^=\"▲\"]').length\n",
        name);
  };
  CHECK(browse(box, "open jenkins\n" + count("deep") + count("[frames left out]") +
                        count("common") + count("idle")) ==
        std::vector<std::string>{"1", "1", "40", "0"});
}

TEST_CASE("the HTML report serves a narrow window, and its links, filter and charts hold") {
  const Sandbox box;
  if (!has_browser(box)) return;
  const std::string name = "suite/" + std::string(90, 'x');
  box.write("perfgate.toml",
            "[policy]\nruns = 400\nschedule = 'interleaved'\n[[benchmark]]\nname = 'g'\ncommand = "
            "'sh results'\nformat = 'csv'\n" +
                scored_benchmark("broken", "seq 200 >&2; exit 1"));
  const std::string results =
      fmt::format(R"(echo >>$TMPDIR/runs; n=$(wc -l <$TMPDIR/runs); echo benchmark,metric,value,unit
      echo {},time,$((100 * FACTOR + n % 2)),ms; echo rate,speed,$((900 / FACTOR / FACTOR)),req/s
      echo spike,time,$((n == 202 ? 900 : 100)),ms; echo quick,time,$((100 / FACTOR)),ms)",
                  name);
  box.commit_change("results", replace_all(results, "FACTOR", "1"),
                    replace_all(results, "FACTOR", "2"));
  box.sh(
      "sed -i s/runs.=.400/runs=8/ perfgate.toml; printf '[[policy.rule]]\\nmatch = "
      "\"g/spike\"\\nruns = 400\\n' >>perfgate.toml");
  CHECK(box.perfgate("compare HEAD~1 HEAD --html page.html").status == 1);

  const std::string fits =
      "print [...document.querySelectorAll('#results tbody tr')].every(r => [0, 4, 9].every(c => "
      "r.cells[c].offsetWidth > 0 && r.cells[c].getBoundingClientRect().right <= innerWidth))";
  const std::string names =
      "print [...document.querySelectorAll('#results tbody tr:not([hidden])')].map(r => "
      "r.cells[0].innerText.slice(0, 7)).join()";
  const auto seen = browse(box, fmt::format(R"(width 1024
      open
      {0}
      print document.querySelector('#results tbody tr').getBoundingClientRect().bottom < Math.min(innerHeight, document.querySelector('pre').offsetTop)
      click #results th:nth-child(6)
      {1}
      width 390
      open
      {0}
      print document.documentElement.scrollWidth <= innerWidth
      print document.querySelector('.plot text').getBoundingClientRect().height >= 12
      click tr[data-name=broken] a
      print [document.querySelector(':target').dataset.name, document.querySelector(':target pre').offsetHeight > 0].join()
      print (top => top > -1 && top < innerHeight)(document.querySelector(':target summary').getBoundingClientRect().top)
      print document.querySelector('details[data-name^="g/suite"] .plot').querySelectorAll('svg svg').length
      print Math.min(...[...document.querySelector('details[data-name="g/spike"] polyline').points].map(p => p.y))
      type input g/*i?k
      {1}
      back
      {1})",
                                            fits, names));
  CHECK(seen == std::vector<std::string>{"True", "True", "g/quick,g/spike,g/rate,g/suite,broken",
                                         "True", "True", "True", "broken,true", "True", "8", "20",
                                         "g/quick", "g/quick"});
}

TEST_CASE("the history page starts with its steps, newest first, and a flat trend looks flat") {
  const Sandbox box;
  if (!has_browser(box)) return;
  box.write("perfgate.toml", scored_benchmark("flat", "echo $((1000 + $(cat n) % 3 * 5))") +
                                 scored_benchmark("old", "echo $(($(cat n) < 5 ? 100 : 120))") +
                                 scored_benchmark("newest", "echo $(($(cat n) < 10 ? 100 : 150))"));
  box.sh(
      "for n in $(seq 0 10); do echo $n >n; git add -A; git commit -qm c$n; done; "
      "$PERFGATE record HEAD~10..HEAD --history h.db; $PERFGATE history --history h.db --html "
      "page.html");
  const auto seen = browse(box, R"(open
      print [...document.querySelectorAll('h1 + div .steps tbody tr')].map(r => [1, 2, 4, 5].map(c => r.cells[c].innerText.trim()).join(' ')).join('|')
      click .steps tbody button
      print getSelection().toString()
      click .steps tbody a
      print document.querySelector(':target h2').innerText.split(',')[0]
      print document.querySelector('#t0 polyline').getBBox().height < 20)");
  CHECK(
      seen ==
      std::vector<std::string>{
          "newest score +50.0% c10 worse, new, not confirmed|old score +20.0% c5 worse, confirmed",
          box.sh("git rev-parse --short=10 HEAD"), "newest score", "True"});
}

}  // namespace perfgate::testing
