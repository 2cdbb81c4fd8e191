#include "os/process/file_watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

namespace perfgate::os {
namespace {

// Bounds the gate's memory under a program that opens files without end.
constexpr std::size_t most_files = 100'000;

// Like an append, a rename or a link spoils no file that another process has open.
constexpr int put_in_place = O_WRONLY | O_APPEND;

struct Call {
  int folder = AT_FDCWD;
  std::uint64_t path_address = 0;
  int open_flags = O_RDONLY;
  bool executes = false;
};

Call decode(const seccomp_data& call) {
  const auto number = [&](int index) { return static_cast<int>(call.args[index]); };
  switch (call.nr) {
    case SYS_execve: return {.path_address = call.args[0], .executes = true};
    case SYS_execveat: return {number(0), call.args[1], O_RDONLY, true};
    case SYS_openat: return {number(0), call.args[1], number(2)};
    case SYS_openat2: return {number(0), call.args[1]};
#ifdef SYS_open
    case SYS_creat: return {.path_address = call.args[0], .open_flags = O_WRONLY};
    case SYS_rename:
    case SYS_link: return {.path_address = call.args[1], .open_flags = put_in_place};
#endif
#ifdef SYS_renameat
    case SYS_renameat:
#endif
    case SYS_renameat2:
    case SYS_linkat: return {number(2), call.args[3], put_in_place};
    default: return {.path_address = call.args[0], .open_flags = number(1)};
  }
}

// The absolute path that a waiting call names; empty if it cannot be read.
std::string path_of(const Call& call, std::uint32_t pid) {
  const Descriptor memory(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, PATH_MAX + 1> text{};
  if (pread(memory.get(), text.data(), PATH_MAX, static_cast<off_t>(call.path_address)) <= 0) {
    return {};
  }
  if (text[0] == '/') return text.data();
  const std::string link = call.folder == AT_FDCWD
                               ? fmt::format("/proc/{}/cwd", pid)
                               : fmt::format("/proc/{}/fd/{}", pid, call.folder);
  std::error_code error;
  const fs::path folder = fs::read_symlink(link, error);
  if (error) return {};
  return text[0] == '\0' ? folder.string() : (folder / text.data()).string();
}

bool gains_privileges(const std::string& path, const struct stat& status) {
  return (status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
         getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
}

}  // namespace

void FileWatch::serve() {
  seccomp_notif request{};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
    if (errno == ENOENT) disturbed_ = true;
    return;
  }
  if (request.data.nr == SYS_ptrace) {
    was_hindered_ = was_hindered_ || !used_.empty();  // Before any program, it is the launcher's.
  } else {
    const Call call = decode(request.data);
    record(path_of(call, request.pid), call.executes, call.open_flags);
  }

  seccomp_notif_resp response{.id = request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response) != 0) disturbed_ = true;
}

void FileWatch::record(const std::string& path, bool executes, int open_flags) {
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
    }
  }
}

FileUse FileWatch::result() const {
  FileUse result{.absent_programs = absent_programs_,
                 .ran_what_it_wrote = ran_what_it_wrote_,
                 .was_hindered = was_hindered_,
                 .disturbed = disturbed_ || was_hindered_};
  for (const auto& [path, use] : used_) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    if (error) continue;
    Use& known = result.files[real];
    if (use == Use::executed) known = use;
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

}  // namespace perfgate::os
