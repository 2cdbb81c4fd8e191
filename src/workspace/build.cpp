#include "workspace/build.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <fstream>
#include <map>

#include "util/secrets.hpp"
#include "util/units.hpp"
#include "workspace/footprint/steps.hpp"
#include "workspace/linking/recorder.hpp"

namespace perfgate::workspace {
namespace {

constexpr std::size_t max_log_bytes = 32 * mebibyte;

std::string fix_for(const os::Finished& finished, Side side) {
  if (finished.timed_out) return "raise 'timeout' under [build]";
  if (side == Side::head) {
    return "repair the build, or its command; it runs in a clean export, without ignored files";
  }
  return "if base lacks files that the build needs, list them in [build] overlay; if this change "
         "repairs a broken base, let it through with --accept '*'";
}

// Most signals that cut a watched call short do no harm, so a build that succeeded is kept unless
// one of its steps complained.
std::optional<Watch> gentler_watch(Watch watch, const os::Finished& finished,
                                   const Footprint& steps) {
  const auto& use = finished.file_use;
  if (watch == Watch::nothing || finished.timed_out || (use && !use->disturbed))
    return std::nullopt;
  if (finished.failure || (use && use->was_hindered)) return Watch::nothing;
  if (steps.failures.empty()) return std::nullopt;
  const std::string output = finished.first_errors + finished.tail;
  if (RE2::PartialMatch(output, RE2("(?i)ptrace|setuid|not permitted", RE2::Latin1)))
    return Watch::nothing;
  if (use && RE2::PartialMatch(output, RE2("(?i)interrupted system call|EINTR", RE2::Latin1)))
    return Watch::shells;
  return std::nullopt;
}

}  // namespace

BuildResult run_build(const config::Build& build, const BuildJob& job, Isolation& isolation,
                      os::Host& host, Progress& progress) {
  const std::string side =
      name_of(job.side) + (build.variant.empty() ? "" : " (" + build.variant + ")");
  const Command command = isolation.redirect(build.command);
  progress.step(side + ": building");
  std::ofstream log(job.log, std::ios::trunc);
  log << "$ " << masked_output(command.text()) << '\n' << std::flush;

  BuildResult result{.period = {.start = file_system_time(job.log.parent_path())}};
  const os::Timer watch(host);
  std::size_t bytes = 0;
  std::map<os::Stream, OutputMask> masks;
  const auto keep = [&](os::Stream stream, std::string_view chunk) {
    if (bytes < max_log_bytes) log << masks[stream].add(chunk) << std::flush;
    bytes += chunk.size();
  };
  double next_status = 0;  // The watch ticks at every file that the build opens.
  const auto tick = [&] {
    if (watch.seconds() < next_status) return;
    next_status = watch.seconds() + 0.1;
    std::optional<double> left;
    if (job.expected_seconds > watch.seconds()) left = *job.expected_seconds - watch.seconds();
    progress.status(fmt::format("{}: building for {:.0f} s", side, watch.seconds()), left);
  };
  os::Launch launch{.arguments = command.arguments(),
                    .directory = isolation.redirect(fs::path()),
                    .environment = isolation.environment(),
                    .timeout = build.timeout,
                    .watching = job.watch == Watch::files_and_shells ? os::Watching::files
                                                                     : os::Watching::nothing,
                    .follow_shells = job.watch != Watch::nothing,
                    .on_output = keep,
                    .on_tick = tick};
  LinkRecorder links(job.log.parent_path(), launch);
  const os::Finished& finished = result.finished = host.run(launch);
  links.finish();
  for (auto& [stream, mask] : masks) log << mask.finish();
  if (bytes > max_log_bytes) log << "\n[cut here; it ends:]\n" << masked_output(finished.tail);
  log << "\n[the build " << finished.failure.value_or("succeeded") << "]\n" << std::flush;
  result.period.end = file_system_time(job.log.parent_path());
  result.seconds = watch.seconds();
  note_failed_steps(result.footprint, launch, finished, job.log.parent_path());
  result.gentler = gentler_watch(job.watch, finished, result.footprint);

  if (!finished.failure) {
    progress.step(fmt::format("{}: built in {}", side, format_duration(result.seconds)));
    return result;
  }
  result.fault = Fault{
      FaultKind::build_failed,
      job.side,
      {fmt::format("the build of {} {}", side, *finished.failure), fix_for(finished, job.side),
       result.last_lines() + "\n  whole log: " + job.log.string()}};
  return result;
}

}  // namespace perfgate::workspace
