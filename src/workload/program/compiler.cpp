#include "workload/program/compiler.hpp"

#include "workspace/linking/recorder.hpp"

namespace perfgate::workload {

os::Launch Compiler::as_in_the_build(os::Launch launch) const {
  launch.timeout = workspace_.build.timeout;
  for (const auto& [name, value] : workspace_.build.env) launch.environment[name] = value;
  return launch;
}

std::optional<Problem> Compiler::run(os::Launch launch, bool notes_links) const {
  launch = as_in_the_build(std::move(launch));
  // A compiler's first error is the one to read.
  constexpr std::size_t bytes_shown = 3000;
  std::string output;
  launch.on_output = [&](os::Stream /*stream*/, std::string_view chunk) {
    output += chunk.substr(0, bytes_shown - output.size());
  };
  if (notes_links) launch.watching = os::Watching::files;
  workspace::LinkRecorder links(workspace_.tree(side_).site.entry, launch);
  os::Finished finished = host_.run(launch);
  links.finish();
  if (!finished.failure) return std::nullopt;
  finished.tail = output;
  return Problem{*finished.failure, "", finished.last_lines(bytes_shown)};
}

}  // namespace perfgate::workload
