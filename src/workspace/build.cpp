#include "workspace/build.hpp"

#include <fmt/format.h>

#include <fstream>

#include "util/units.hpp"

namespace perfgate::workspace {
namespace {

constexpr std::size_t max_log_bytes = 32 * mebibyte;
constexpr std::size_t lines_shown = 20;

std::string fix_for(const os::Finished& finished, Side side) {
  if (finished.timed_out) return "raise 'timeout' under [build]";
  if (side == Side::head) {
    return "repair the build, or its command; it runs in a clean export, without ignored files";
  }
  return "if base lacks files that the build needs, list them in [build] overlay; if this change "
         "repairs a broken base, let it through with --accept '*'";
}

}  // namespace

BuildResult run_build(const config::Build& build, const BuildJob& job, Isolation& isolation,
                      os::Host& host, Progress& progress) {
  const std::string side =
      name_of(job.side) + (build.variant.empty() ? "" : " (" + build.variant + ")");
  const Command command = isolation.redirect(build.command);
  progress.step(side + ": building");
  std::ofstream log(job.log, std::ios::trunc);
  log << "$ " << command.text() << '\n' << std::flush;

  BuildResult result{.period = {.start = file_system_time(job.log.parent_path())}};
  const os::Timer watch(host);
  std::size_t bytes = 0;
  const auto keep = [&](os::Stream /*stream*/, std::string_view chunk) {
    if (bytes < max_log_bytes) log << chunk << std::flush;
    bytes += chunk.size();
  };
  const auto tick = [&] {
    std::optional<double> left;
    if (job.expected_seconds > watch.seconds()) left = *job.expected_seconds - watch.seconds();
    progress.status(fmt::format("{}: building for {:.0f} s", side, watch.seconds()), left);
  };
  const os::Finished finished = host.run({.arguments = command.arguments(),
                                          .directory = isolation.redirect(fs::path()),
                                          .environment = isolation.environment(),
                                          .timeout = build.timeout,
                                          .on_output = keep,
                                          .on_tick = tick});
  if (bytes > max_log_bytes) log << "\n[cut here; it ends:]\n" << finished.tail;
  log << "\n[the build " << finished.failure.value_or("succeeded") << "]\n" << std::flush;
  result.period.end = file_system_time(job.log.parent_path());
  result.seconds = watch.seconds();

  if (!finished.failure) {
    progress.step(fmt::format("{}: built in {}", side, format_duration(result.seconds)));
    return result;
  }
  result.cut_short = !finished.exited;
  result.fault = Fault{
      FaultKind::build_failed,
      job.side,
      {fmt::format("the build of {} {}", side, *finished.failure), fix_for(finished, job.side),
       finished.last_lines(lines_shown) + "\n  whole log: " + job.log.string()}};
  return result;
}

}  // namespace perfgate::workspace
