#include <fmt/format.h>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"
#include "util/regex.hpp"

// The report of wrk, or of its fork wrk2.
namespace perfgate::formats {
namespace {

// Beyond this share, the figures are those of the failures, and no longer of the work.
constexpr double most_failures = 0.01;

constexpr const char* cut_report = "wrk's report ends before its line 'Transfer/sec'";

const Expression& wrk_heading() {
  static const Expression heading(R"(Running (\d+[smh]) test @ \w+://([^/\s]+)/?(\S*)[ \t]*$)");
  return heading;
}

struct WrkRun {
  std::string options;  // Its duration, and those that shape its load if its command is shown.
  std::string host;
  std::string path;
  std::string load;
  std::vector<std::pair<std::string, double>> latencies;  // By metric.
  std::optional<double> answers;
  double bad_statuses = 0;
  double late_answers = 0;
  double socket_errors = 0;  // These gave no answer.
  std::optional<double> rate;
};

class WrkReader {
 public:
  explicit WrkReader(Collector& out) : out_(out) { out_.results.rows_are_launches = true; }

  void read(std::string_view line) {
    static const Expression command(R"(\bwrk2?( .*://.*))");
    static const ByteRegex of_the_load(R"( ((?:-[sRH]|--script|--rate|--header)[ =]?\S+|-- .*))");
    WrkRun next;
    if (wrk_heading().is_in(line, &next.options, &next.host, &next.path)) {
      if (run_) out_.report(cut_report);
      next.options += std::exchange(options_, {});
      run_ = next;
      out_.take_line();
    } else if (run_) {
      read_latency(line);
      read_total(line);
    } else if (std::string words; command.is_in(line, &words)) {
      options_ = join(captures(words, of_the_load), " ");
    }
  }

  void check_it_ended() const {
    if (run_) out_.fail(cut_report);
  }

 private:
  void read_latency(std::string_view line) {
    static const Expression summary(R"(\bLatency +(\S+) +\S+ +(\S+) +\S+%\s*$)");
    static const Expression percentile(R"((?:^|\s)(\d\d(?:\.\d+)?)% +(\S+)\s*$)");
    std::string first;
    std::string second;
    if (summary.is_in(line, &first, &second)) {
      add_latency("latency_mean", first);
      add_latency("latency_max", second);
    } else if (percentile.is_in(line, &first, &second)) {
      add_latency(fmt::format("latency_p{}", out_.number(first)), second);
    }
  }

  // wrk2 can print a second distribution, which leaves out the time spent in the queue.
  void add_latency(const std::string& metric, const std::string& text) {
    if (text.find("nan") != std::string::npos) return;
    const auto time = parse_quantity(text);
    if (!time || time->unit != "s") out_.fail(quote(text) + " should be a time, such as 1.25ms");
    // Where wrk2 has recorded none, it prints zeros.
    if (time->value > 0 &&
        std::ranges::none_of(run_->latencies, [&](const auto& it) { return it.first == metric; }))
      run_->latencies.emplace_back(metric, time->value);
  }

  void read_total(std::string_view line) {
    static const Expression load(R"((\d+) threads and (\d+) connections)");
    static const Expression answers(R"((\d+) requests in )");
    static const Expression errors(
        R"(Socket errors: connect (\d+), read (\d+), write (\d+), timeout (\d+))");
    static const Expression statuses(R"(Non-2xx or 3xx responses: (\d+))");
    static const Expression rate(R"(Requests/sec: *(\S+))");
    static const Expression transfer(R"(Transfer/sec: *(\S+?)([KMGTP]?)B)");
    std::array<std::string, 4> groups;
    auto& [first, second, third, fourth] = groups;
    if (load.is_in(line, &first, &second)) {
      run_->load = fmt::format("-t{} -c{}", first, second);
    } else if (answers.is_in(line, &first)) {
      run_->answers = out_.number(first);
    } else if (errors.is_in(line, &first, &second, &third, &fourth)) {
      run_->socket_errors = out_.number(first) + out_.number(second) + out_.number(third);
      run_->late_answers = out_.number(fourth);
    } else if (statuses.is_in(line, &first)) {
      run_->bad_statuses = out_.number(first);
    } else if (rate.is_in(line, &first)) {
      out_.take_line();
      run_->rate = out_.number(first);
    } else if (transfer.is_in(line, &first, &second)) {
      finish(out_.number(first) * parse_unit(second.empty() ? "B" : second + "iB").value);
    }
  }

  void finish(double bytes_a_second) {
    const WrkRun run = *std::exchange(run_, std::nullopt);
    if (!run.answers || !run.rate)
      out_.fail("wrk's report lacks its line 'requests in' or 'Requests/sec'");
    // Under compare the port differs from launch to launch, so the path alone is the name.
    const Identity identity = out_.identify(run.path.empty() ? "index" : run.path, run.load,
                                            run.host + " " + run.options);
    add_once(out_.results.hosts, run.host);
    const Metric throughput = make_metric("throughput", "1/s");
    const double failures = run.bad_statuses + run.late_answers + run.socket_errors;
    const double requests = *run.answers + run.socket_errors;
    if (*run.answers == 0 || failures > most_failures * requests) {
      return out_.add_absence(
          Absence::Kind::failed, identity, throughput,
          fmt::format("{:.0f} requests were answered, {:.0f} of them with an error status and "
                      "{:.0f} too late, and there were {:.0f} socket errors",
                      *run.answers, run.bad_statuses, run.late_answers, run.socket_errors));
    }

    const double successes = *run.answers - run.bad_statuses;
    out_.results.requests += successes;
    out_.add(identity, throughput, *run.rate * successes / *run.answers);
    for (const auto& [name, seconds] : run.latencies) {
      const Metric metric = make_metric(name, "s");
      if (name == "latency_max") {
        out_.add(identity, ungated(metric, "is that of a single request"), seconds);
      } else {
        out_.add(identity, name == "latency_p50" ? metric : warning_only(metric), seconds);
      }
    }
    Metric failed = make_metric("failed_requests", "%", Direction::lower);
    failed.usual.min_change = 0.1;
    out_.add(identity, failed, 100 * failures / requests);
    out_.add(identity, ungated(make_metric("transfer", "B/s"), "restates the throughput"),
             bytes_a_second);
  }

  Collector& out_;
  std::optional<WrkRun> run_;  // The one that has begun, and not ended.
  std::string options_;        // Of the next.
};

}  // namespace

bool is_wrk(std::string_view text) {
  return wrk_heading().is_in(text);
}

void read_wrk(Collector& out) {
  const std::size_t earlier = out.results.readings.size();
  WrkReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.check_it_ended();
  for (std::size_t i = earlier; i < out.results.readings.size(); ++i)
    out.results.readings[i].may_mix_loads = true;
}

}  // namespace perfgate::formats
