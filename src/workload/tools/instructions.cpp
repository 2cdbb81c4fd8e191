#include <fmt/format.h>

#include "os/event_counter.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workload/tools/tools.hpp"

namespace perfgate::workload {
namespace {

constexpr std::size_t launches_if_equal = 2;
constexpr std::size_t launches_if_unequal = 5;

// Empty if the counters are missing, or were not ours for the whole launch.
std::optional<double> count_in_hardware(Runner& runner) {
  if (!os::EventCounter::of_instructions()) return std::nullopt;
  // Before the counter, which would count `prepare`.
  const os::Launch launch = runner.launch_for_a_tool();
  const auto counter = os::EventCounter::of_instructions();
  const os::Finished finished = runner.host().run(launch);
  if (finished.failure) {
    throw Error("it " + *finished.failure + finished.last_lines(10), "make it succeed every time");
  }
  return counter ? counter->total() : std::nullopt;
}

double count_under_valgrind(Runner& runner) {
  os::Launch launch = runner.launch_for_a_tool();
  const fs::path folder = put_under_valgrind(launch, "cachegrind", runner.temporary_folder());
  if (!os::find_program(launch)) {
    throw Error("this machine has no hardware counters that perfgate may use, and no Valgrind",
                "install valgrind; or where the CPU has counters, set kernel.perf_event_paranoid "
                "to 2 or less");
  }
  const os::Finished finished = runner.host().run(launch);
  check_valgrind_could_run(finished);
  if (finished.failure) {
    throw Error("under Valgrind it " + *finished.failure + finished.last_lines(10),
                "use a machine with hardware counters, or drop 'instructions'");
  }
  static const ByteRegex summary(R"((?m)^summary: (\d+))");
  double total = 0;
  for (const auto& file : fs::directory_iterator(folder)) {  // One for each process.
    double count = 0;
    if (RE2::PartialMatch(read_file(file), summary, &count)) total += count;
  }
  if (total == 0) throw Error("Valgrind left no counts", "check that 'valgrind true' works");
  return total;
}

bool repeats_exactly(const Series& series) {
  const auto& [base, head] = series.values;
  return head.size() == launches_if_equal && (base.empty() || base[0] == base[1]) &&
         head[0] == head[1];
}

// False as soon as `count` gives nothing.
template <class Count>
bool fill(Series& series, std::span<const Side> sides, Sides<Runner>& runners, Count count) {
  series.values = {};
  while (series.values.head.size() < launches_if_unequal && !repeats_exactly(series)) {
    for (const Side side : sides) {
      try {
        const std::optional<double> counted = count(runners[side]);
        if (!counted) return false;
        series.values[side].push_back(*counted / runners[side].iterations());
      } catch (const Error& error) {
        series.fault = {
            FaultKind::unmeasurable, Side::head,
            error.problem().after(fmt::format("cannot count the instructions of {} on {}: ",
                                              quote(series.subject.benchmark), name_of(side)))};
        return true;
      }
    }
  }
  return true;
}

}  // namespace

Series count_instructions(const Subject& subject, std::span<const Side> sides,
                          Sides<Runner>& runners) {
  Series series{.subject = subject};
  const bool in_hardware = fill(series, sides, runners, count_in_hardware);
  if (!in_hardware) fill(series, sides, runners, count_under_valgrind);
  if (!series.fault)
    series.notes = {in_hardware ? "Counted by the CPU." : "Counted under Valgrind."};
  return series;
}

}  // namespace perfgate::workload
