// The only file that includes Boost.Process, which is slow to compile.

#include "os/process/spawn.hpp"

#include <fcntl.h>
#include <sys/mman.h>

// Boost.Process 1.74 uses these two without including them.
#include <algorithm>
#include <utility>

// Without this, Boost leaves out its vfork on Linux.
#define BOOST_POSIX_HAS_VFORK 1

#include <boost/version.hpp>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include "util/error.hpp"
#include "util/files.hpp"

// The launcher's executable, so that perfgate is one file to install.
asm(".pushsection .rodata\n"
    "perfgate_launcher_begin: .incbin \"" PERFGATE_LAUNCHER_FILE
    "\"\n"
    "perfgate_launcher_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char perfgate_launcher_begin[];
extern "C" __attribute__((visibility("hidden"))) const char perfgate_launcher_end[];

namespace perfgate::os {
namespace {

Error cannot_launch(const std::string& reason) {
  return {"cannot start perfgate's launcher: " + reason,
          "check that /proc is mounted, that vm.memfd_noexec is 0, and the limits on processes "
          "and on the size of a command"};
}

std::string launcher_path() {
  static const Descriptor image = [] {
    Descriptor file(memfd_create("perfgate-launcher", MFD_CLOEXEC));
    if (!file || !write_all(file.get(), {perfgate_launcher_begin, perfgate_launcher_end})) {
      throw cannot_launch(system_error_text());
    }
    return file;
  }();
  return "/proc/self/fd/" + std::to_string(image.get());
}

void save_program(const fs::path& file, std::string_view bytes) {
  publish_file(file, bytes);
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
}

}  // namespace

void save_launcher(const fs::path& file) {
  save_program(file, {perfgate_launcher_begin, perfgate_launcher_end});
}

void save_this_program(const fs::path& file) {
  save_program(file, this_program());
}

std::string this_program() {
  return read_file("/proc/self/exe", 2048 * mebibyte);
}

pid_t spawn_launcher(const std::vector<std::string>& arguments, const Environment& environment,
                     Channels channels) {
  // Boost's own environment class splits and rejoins values, so it gets the finished block.
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment) {
    assignments.push_back(name);
    assignments.back().append("=").append(value);
  }
  std::vector<char*> block;
  block.reserve(assignments.size() + 1);
  for (auto& assignment : assignments) block.push_back(assignment.data());
  block.push_back(nullptr);

  try {
    // Copying the gate's memory would cost as much as a tenth of a short launch.
    // NOLINTNEXTLINE(clang-analyzer-unix.Vfork): Boost's child stores its error for the parent.
    bp::child launcher(
        bp::posix::use_vfork, bp::exe = launcher_path(), bp::args = arguments,
        bp::posix::fd.bind(STDIN_FILENO, channels.input),
        bp::posix::fd.bind(STDOUT_FILENO, channels.output),
        bp::posix::fd.bind(STDERR_FILENO, channels.errors),
        bp::extend::on_setup = [&](auto& executor) { executor.env = block.data(); },
        bp::extend::on_exec_setup =
            [&](auto& /*executor*/) { fcntl(channels.socket, F_SETFD, 0); });
    launcher.detach();
    return launcher.id();
  } catch (const bp::process_error& error) {
    throw cannot_launch(error.code().message());
  }
}

}  // namespace perfgate::os
