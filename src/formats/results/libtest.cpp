#include "formats/results/cargo_target.hpp"
#include "formats/results/readers.hpp"

// Rust's own harness, and Criterion under --output-format bencher.
namespace perfgate::formats {
namespace {

void add_bench(const Identity& identity, std::string_view figures, Collector& out) {
  static const Expression form(
      R"(\s*([\d,]+(?:\.\d+)?) (\S+?)(?:/iter)? \(\+/- [\d,.]+\)(?: = (\d+) MB/s)?\s*)");
  std::string digits;
  std::string unit_name;
  std::string megabytes;
  if (!form.matches(figures, &digits, &unit_name, &megabytes)) {
    out.fail("the line should end as in 'bench: 1,234 ns/iter (+/- 56)'");
  }
  std::erase(digits, ',');  // Whatever the locale, these group thousands.
  const Quantity unit = parse_unit(unit_name);
  const bool is_rate = unit.unit.ends_with("/s");
  out.add(identity,
          is_rate ? make_metric("throughput", unit.unit)
                  : make_metric("time", unit.unit, Direction::lower),
          out.number(digits) * unit.value);
  if (!megabytes.empty()) {
    out.add(identity, ungated(make_metric("throughput", "B/s"), "restates the time"),
            out.number(megabytes) * 1e6);
  }
}

}  // namespace

bool is_libtest(std::string_view text) {
  static const Expression line(
      R"(^(test .* \.\.\. (bench:|FAILED|ignored)|bench: +\d|running \d+ tests?$))");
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

    if (const auto at = outcome.find("bench:"); at != std::string::npos) {
      add_bench(out.identify_new(running, target), std::string_view(outcome).substr(at + 6), out);
    } else if (outcome.starts_with("FAILED")) {
      out.add_absence(Absence::Kind::failed, out.identify_new(running, target), time_metric(), "");
    } else if (outcome.starts_with("ignored")) {
      // Not numbered, as it must not change the name of a benchmark that ran.
      out.add_absence(Absence::Kind::ignored, {running, target}, time_metric(), outcome);
    } else if (trim(outcome) != "ok") {
      return;
    }
    running.clear();
  });
  if (in_a_run || !running.empty()) out.fail("the output ends in the middle of a run");
}

}  // namespace perfgate::formats
