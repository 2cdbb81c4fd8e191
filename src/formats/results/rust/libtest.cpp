#include <algorithm>
#include <cmath>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

// What cargo itself prints, and the lines of libtest, Rust's own harness. Criterion prints those
// too under --output-format bencher.
namespace perfgate::formats {
namespace {

void add_bench(const Identity& identity, std::string_view figures, Collector& out) {
  static const Expression form(
      R"(\s*([\d,]+(?:\.(\d+))?) (\S+?)(?:/iter)? \(\+/- [\d,.]+\)(?: = (\d+) MB/s)?\s*)");
  std::string digits;
  std::string decimals;
  std::string unit_name;
  std::string megabytes;
  if (!form.matches(figures, &digits, &decimals, &unit_name, &megabytes)) {
    out.fail("the line should end as in 'bench: 1,234 ns/iter (+/- 56)'");
  }
  std::erase(digits, ',');  // Whatever the locale, these group thousands.
  const Quantity unit = parse_unit(unit_name);
  const Metric metric = unit.unit.ends_with("/s") ? make_metric("throughput", unit)
                                                  : make_metric("time", unit, Direction::lower);
  const double step = unit.value / std::pow(10, decimals.size());
  out.add(identity, in_steps_of(step, metric), out.number(digits) * unit.value);
  if (!megabytes.empty()) {
    out.add(identity, ungated(make_metric("throughput", "B/s"), "restates the time"),
            out.number(megabytes) * 1e6);
  }
}

}  // namespace

void note_cargo_target(std::string_view line, std::string& target) {
  static const Expression running(R"( *Running .*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)?\s*)");
  if (trim(line).starts_with("Running ")) running.matches(line, &target);
}

bool is_libtest(std::string_view text) {
  static const Expression line(
      R"(^(test .* \.\.\. (bench:|FAILED|ignored)|bench: +\d|running \d+ tests? *$))");
  return line.is_in(text);
}

void read_libtest(Collector& out) {
  static const Expression test(R"(test (.+?) +\.\.\. ?(.*))");
  static const Expression opening(R"(running \d+ tests?\s*)");
  std::string running;  // The program's own output can part a name from its outcome.
  std::string target;
  bool in_a_run = false;
  out.each_line([&](std::string_view line) {
    note_cargo_target(line, target);
    if (line.starts_with("running ") && opening.matches(line)) in_a_run = true;
    if (line.starts_with("test result:")) in_a_run = false;
    std::string outcome(line);
    if (line.starts_with("test ")) test.matches(line, &running, &outcome);
    if (running.empty()) return;

    const std::string name = std::exchange(running, {});
    if (const auto at = outcome.rfind("bench:"); at != std::string::npos) {
      add_bench(out.identify_new(name, target), std::string_view(outcome).substr(at + 6), out);
    } else if (outcome.starts_with("FAILED")) {
      out.add_absence(Absence::Kind::failed, out.identify_new(name, target), time_metric(), "");
    } else if (outcome.starts_with("ignored")) {
      // Not numbered, as it must not change the name of a benchmark that ran.
      out.add_absence(Absence::Kind::ignored, {name, target}, time_metric(), outcome);
    } else if (trim(outcome) != "ok") {
      running = name;
    }
  });
  if (in_a_run || !running.empty()) out.fail("the output ends in the middle of a run");
}

bool is_cargo_failure(std::string_view text) {
  static const Expression line("^error: bench failed");
  return line.is_in(text);
}

// A harness that dies may have said nothing of it.
void read_cargo_failure(Collector& out) {
  std::string target;
  out.each_line([&](std::string_view line) {
    note_cargo_target(line, target);
    if (is_cargo_failure(line) &&
        std::ranges::count(out.results.absences, Absence::Kind::failed, &Absence::kind) == 0)
      out.add_absence(Absence::Kind::failed, {"cargo bench", target}, time_metric(), line);
  });
}

}  // namespace perfgate::formats
