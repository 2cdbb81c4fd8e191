#include "os/process/service.hpp"

#include <csignal>

#include "os/port.hpp"
#include "os/process/supervisor.hpp"
#include "os/process/tree/process_tree.hpp"
#include "util/stopwatch.hpp"
#include "util/units.hpp"

namespace perfgate::os {
namespace {

constexpr double seconds_between_probes = 0.01;
constexpr double seconds_to_stop = 2;
constexpr std::size_t log_lines = 10;

// A running server, and whatever runs against it.
class Serving {
 public:
  explicit Serving(const Launch& launch) : service_(*launch.service), launch_(service_.server) {
    constexpr double no_timeout = 365.0 * 24 * 3600;
    launch_.timeout = no_timeout;
    launch_.good_statuses.clear();
    launch_.watching = launch.watching;
  }

  Finished run(const Launch& load) {
    if (const auto failure = start(launch_, server()))
      return failed(*failure, "build the server under [build], and name it by a relative path");
    if (auto failure = wait_until_ready()) return std::move(*failure);
    for (const Launch& warm_up : service_.warm_up) {
      Finished finished = run_beside(warm_up);
      if (has_ended(finished)) return ended("while it was warmed up");
      if (finished.failure) return finished;
    }

    const double before = cpu_seconds_below(server()->launcher());
    Finished finished = run_beside(load);
    ServiceOutcome outcome{.cpu_seconds = cpu_seconds_below(server()->launcher()) - before};
    for (const pid_t pid : descendants_of(server()->launcher()))
      outcome.peak_bytes += bytes_in(pid, "status", "VmHWM:");
    if (has_ended(finished) || outcome.peak_bytes == 0) return ended("while the command ran");
    if (!finished.failure && outcome.cpu_seconds <= 0)
      return failed("did no work while the command ran", "have the command use its {port}");
    const Finished last = stop();
    outcome.log = last.last_lines(log_lines);
    outcome.file_use = last.file_use;
    outcome.port = service_.port;
    // A worker that has ended may have held more than all that are left.
    outcome.peak_bytes = std::max(outcome.peak_bytes, last.usage.peak_bytes);
    finished.service = std::move(outcome);
    return finished;
  }

 private:
  std::optional<Supervisor>& server() { return both_.front(); }

  void serve_for(double seconds) {
    const Stopwatch watch;
    while (watch.seconds() < seconds && serve(both_, true, 2)) {
    }
  }

  // It is cut short if the server ends.
  Finished run_beside(const Launch& launch) {
    std::optional<Supervisor>& client = both_.back();
    Finished finished{.failure = start(launch, client)};
    while (client && !client->has_ended() && !server()->has_ended()) serve(both_, true);
    if (client) finished = client->finish();
    client.reset();
    return finished;
  }

  // A client may notice a server's end before its launcher has told of it.
  bool has_ended(const Finished& client) {
    if (client.failure) serve_for(10 * seconds_between_probes);
    return server()->has_ended();
  }

  // Empty if it got ready.
  std::optional<Finished> wait_until_ready() {
    std::optional<Launch> probe = service_.probe;
    std::string last_answer;
    for (const Stopwatch watch; watch.seconds() < service_.seconds_to_get_ready;) {
      if (probe) probe->timeout = std::max(service_.seconds_to_get_ready - watch.seconds(), 1.0);
      const Finished probed = probe ? run_beside(*probe) : Finished();
      if (server()->has_ended()) return ended("before it was ready");
      if (probe ? !probed.failure : accepts_connections(service_.port)) return std::nullopt;
      last_answer = probe ? "'ready' " + *probed.failure : "nothing listens on its {port}";
      serve_for(seconds_between_probes);
    }
    return failed("was not ready after " + format_duration(service_.seconds_to_get_ready) + " (" +
                      last_answer + ")",
                  "check that it listens on {port}, and any 'ready'; or raise its 'timeout'");
  }

  // Asks first, so that it can remove its files. A shell around it is left to wait, as the shell's
  // end would be that of all.
  Finished stop() {
    for (const pid_t pid : descendants_of(server()->launcher())) {
      if (!is_a_shell(pid) || descendants_of(pid).empty()) kill(pid, SIGTERM);
    }
    serve_for(seconds_to_stop);
    server()->stop();
    while (serve(both_, true)) {
    }
    return server()->finish();
  }

  Finished ended(const std::string& when) {
    serve_for(seconds_to_stop);
    const Finished last = stop();
    return failed(last.failure.value_or("ended") + " " + when,
                  "see its log above; a server must stay in the foreground until it is stopped",
                  last);
  }

  Finished failed(const std::string& what, const std::string& fix) {
    return failed(what, fix, server() ? stop() : Finished());
  }

  static Finished failed(const std::string& what, const std::string& fix, const Finished& last) {
    return {.failure = "could not be measured: its service " + what,
            .crashed = last.crashed,
            .tail = last.tail,
            .service = ServiceOutcome{.fix = fix}};
  }

  const Service& service_;
  Launch launch_;
  std::array<std::optional<Supervisor>, 2> both_;  // The server's, then its client's.
};

}  // namespace

Finished run_with_its_service(const Launch& launch) {
  return Serving(launch).run(launch);
}

}  // namespace perfgate::os
