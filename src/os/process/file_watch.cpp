#include "os/process/file_watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "os/launcher/calls.hpp"
#include "os/process/tree/process_tree.hpp"
#include "os/process/watched_call.hpp"
#include "util/regex.hpp"

namespace perfgate::os {
namespace {

// Bounds the gate's memory under a program that opens files without end.
constexpr std::size_t most_files = 100'000;

bool gains_privileges(const std::string& path, const struct stat& status) {
  return (status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
         getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
}

Execution execution_of(const std::string& program, const seccomp_data& call, const Caller& caller) {
  Execution execution{caller.texts_at(call.args[1]), caller.path(AT_FDCWD, "")};
  execution.arguments.resize(std::max<std::size_t>(execution.arguments.size(), 1));
  execution.arguments.front() = program;
  for (const std::string& assignment : caller.texts_at(call.args[2])) {
    const std::size_t sign = assignment.find('=');
    execution.environment.emplace(assignment.substr(0, sign), assignment.substr(sign + 1));
  }
  return execution;
}

bool starts_a_process(const seccomp_data& call, const Caller& caller) {
#ifdef SYS_fork
  if (call.nr == SYS_fork || call.nr == SYS_vfork) return true;
#endif
  std::uint64_t flags = call.args[0];
  if (call.nr == SYS_clone3) {
    const std::string bytes = caller.bytes_at(call.args[0], sizeof flags);
    std::memcpy(&flags, bytes.data(), bytes.size());
  }
  return (call.nr == SYS_clone || call.nr == SYS_clone3) && (flags & CLONE_THREAD) == 0;
}

}  // namespace

FileWatch::FileWatch(Descriptor listener, Watching watching, const ExecutionWatch& executions)
    : listener_(std::move(listener)), executions_(executions) {
  if (watching == Watching::closely) reach_.emplace();
}

void FileWatch::serve() {
  seccomp_notif request{};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
    if (errno == ENOENT) disturbed_ = true;
    return;
  }
  const Caller caller(request.pid);
  if (reach_) add_call(request, caller, *reach_);
  if (const auto call = as_native(request.data)) {
    take(*call, caller, static_cast<pid_t>(request.pid));
  } else {
    was_hindered_ = had_peers_ = true;
  }
  if (!let_go_on(listener_, request.id)) {
    disturbed_ = true;
  } else if (caller.is_hidden()) {
    is_blind_ = true;
  }
}

void FileWatch::take(const seccomp_data& call, const Caller& caller, pid_t process) {
  if (call.nr == SYS_ptrace) {
    was_hindered_ = was_hindered_ || !used_.empty();  // Before any program, it is the launcher's.
  } else if (call.nr == SYS_seccomp) {
    // The kernel allows a process one listener.
    was_hindered_ = was_hindered_ || (call.args[0] == SECCOMP_SET_MODE_FILTER &&
                                      (call.args[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER) != 0);
  } else if (std::ranges::count(calls::of_company, call.nr) > 0) {
    // The first child of the shell that runs a command is that command itself.
    const bool starts_the_command =
        !std::exchange(has_started_a_process_, true) && is_a_shell(process);
    if (!starts_the_command) parents_.push_back(process);
    had_peers_ = had_peers_ || !starts_a_process(call, caller);
  } else if (std::ranges::count(calls::of_files, call.nr) > 0) {
    const FileCall file = decode(call);
    const std::string path = caller.path(file.folder, caller.text_at(file.path_address));
    record(path, file.executes, file.open_flags, process);
    // Google Benchmark starts a copy of itself once, only to try its settings out.
    if (std::error_code error; file.executes && parents_.size() == 1 && parents_.front() != process)
      has_probed_itself_ = fs::equivalent(path, fmt::format("/proc/{}/exe", process), error);
    if (call.nr == SYS_execve && call.arch == calls::architecture && executions_.wants &&
        executions_.wants(path) && access(path.c_str(), X_OK) == 0)
      executions_.take(execution_of(path, call, caller));
  }
}

// A compiler opens its source before any header. The system's headers are too many to follow.
std::uint64_t FileWatch::reader_of(const std::string& path, pid_t process) {
  static const ByteRegex source(R"(\.(c|cc|cpp|cxx|c\+\+|C|cu|mm?|S|[fF](\d\d)?|rs)$)");
  if (path.starts_with("/usr/include/") || path.starts_with("/usr/lib/")) return no_compiler;
  if (!compilers_.contains(process) && RE2::PartialMatch(path, source)) {
    // ccache starts more processes for a source, or fewer, by what it holds.
    const std::size_t time = has_run_ccache_ ? 0 : compilations_[path]++;
    compilers_[process] =
        static_cast<std::uint32_t>(std::hash<std::string>()(path) + 2 * time) | 1U;
  }
  return compilers_.contains(process) ? compilers_[process] : no_compiler;
}

void FileWatch::record(const std::string& path, bool executes, int open_flags, pid_t process) {
  if (executes) compilers_.erase(process);
  if (executes && path.find("ccache") != std::string::npos && access(path.c_str(), X_OK) == 0)
    has_run_ccache_ = true;
  if (!executes && path.starts_with("/proc/") && path.ends_with("/exe"))
    read_its_own_program_ = true;
  for (const char* const virtual_files : {"/proc/", "/sys/", "/dev/fd/", "/dev/std"}) {
    if (path.starts_with(virtual_files)) return;
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  const bool writes = (open_flags & O_ACCMODE) == O_WRONLY || (open_flags & O_TRUNC) != 0 ||
                      (!exists && (open_flags & O_CREAT) != 0);
  const bool overwrites = (open_flags & O_ACCMODE) != O_RDONLY && (open_flags & O_APPEND) == 0;
  if (overwrites && (!exists || S_ISREG(status.st_mode)) && overwritten_.size() < most_files)
    overwritten_.insert(path);
  if (executes && written_.contains(path)) ran_what_it_wrote_ = true;
  if (executes && access(path.c_str(), X_OK) != 0) {
    if (absent_programs_.size() < most_files)
      absent_programs_.insert(fs::path(path).lexically_normal());
  } else if (writes) {
    if (written_.size() < most_files && (!exists || S_ISREG(status.st_mode)))
      written_.emplace(path, !exists);
  } else if (exists && S_ISREG(status.st_mode) && !written_.contains(path)) {
    if (executes) {
      used_[path] = Use::executed;
      was_hindered_ = was_hindered_ || gains_privileges(path, status);
    } else if (used_.size() < most_files) {
      used_.emplace(path, Use::read);
      opened_[path].insert(reader_of(path, process));
    }
  }
}

std::optional<FileUse> FileWatch::result() const {
  if (is_blind_) return std::nullopt;
  FileUse result{.absent_programs = absent_programs_,
                 .ran_what_it_wrote = ran_what_it_wrote_,
                 .was_hindered = was_hindered_,
                 .disturbed = disturbed_ || was_hindered_,
                 .read_its_own_program = read_its_own_program_,
                 .had_company = had_peers_ || parents_.size() > (has_probed_itself_ ? 1U : 0U),
                 .had_peers = had_peers_,
                 .reach = reach_};
  for (const auto& [path, use] : used_) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    if (error) continue;
    Use& known = result.files[real];
    if (use == Use::executed) known = use;
    if (opened_.contains(path)) result.readers[real].merge(Readers(opened_.at(path)));
  }
  std::error_code error;
  for (const std::string& path : overwritten_)
    result.overwritten.insert(fs::weakly_canonical(path, error));
  for (const auto& [path, is_new] : written_) {
    const auto [real, is_first] = result.written.insert(fs::weakly_canonical(path, error));
    if (is_new && is_first) result.created.insert(*real);
  }
  return result;
}

void FileUse::add(const FileUse& more) {
  for (const auto& [file, how] : more.files) files[file] = std::max(files[file], how);
  for (const auto& [file, more_readers] : more.readers) readers[file].merge(Readers(more_readers));
  for (const auto paths :
       {&FileUse::overwritten, &FileUse::written, &FileUse::created, &FileUse::absent_programs})
    (this->*paths).insert((more.*paths).begin(), (more.*paths).end());
  for (const auto sign :
       {&FileUse::ran_what_it_wrote, &FileUse::was_hindered, &FileUse::disturbed,
        &FileUse::read_its_own_program, &FileUse::had_company, &FileUse::had_peers})
    this->*sign = this->*sign || more.*sign;
  reach.reset();
}

}  // namespace perfgate::os
