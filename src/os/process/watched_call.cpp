#include "os/process/watched_call.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>

#include "os/launcher/calls.hpp"

namespace perfgate::os {

std::optional<seccomp_data> as_native(seccomp_data call) {
  if (call.arch == calls::architecture) return call;
#ifdef __x86_64__
  if (call.arch == AUDIT_ARCH_I386) {
    // The calls that every watch has, and those of company, by their numbers there.
    static const std::map<int, int> numbers{
        {2, SYS_fork},        {5, SYS_open},       {8, SYS_creat},
        {9, SYS_link},        {11, SYS_execve},    {26, SYS_ptrace},
        {38, SYS_rename},     {102, SYS_socket},   {117, SYS_shmget},
        {120, SYS_clone},     {143, SYS_flock},    {190, SYS_vfork},
        {295, SYS_openat},    {302, SYS_renameat}, {303, SYS_linkat},
        {353, SYS_renameat2}, {354, SYS_seccomp},  {358, SYS_execveat},
        {359, SYS_socket},    {395, SYS_shmget},   {425, SYS_io_uring_setup},
        {435, SYS_clone3},    {437, SYS_openat2}};
    const auto known = numbers.find(call.nr);
    call.nr = known == numbers.end() ? -1 : known->second;
    for (auto& argument : call.args) argument = static_cast<std::uint32_t>(argument);
    return call;
  }
#endif
  return std::nullopt;
}

FileCall decode(const seccomp_data& call) {
  // Like an append, a rename or a link spoils no file that another process has open.
  constexpr int put_in_place = O_WRONLY | O_APPEND;
  const auto number = [&](int index) { return static_cast<int>(call.args[index]); };
  switch (call.nr) {
    case SYS_execve: return {.path_address = call.args[0], .executes = true};
    case SYS_execveat: return {number(0), call.args[1], O_RDONLY, true};
    case SYS_openat: return {number(0), call.args[1], number(2)};
    case SYS_openat2: return {number(0), call.args[1]};
#ifdef SYS_open
    case SYS_creat: return {.path_address = call.args[0], .open_flags = O_WRONLY};
    case SYS_rename:
    case SYS_link: return {AT_FDCWD, call.args[1], put_in_place, false, AT_FDCWD, call.args[0]};
#endif
#ifdef SYS_renameat
    case SYS_renameat:
#endif
    case SYS_renameat2:
    case SYS_linkat: return {number(2), call.args[3], put_in_place, false, number(0), call.args[1]};
    default: return {.path_address = call.args[0], .open_flags = number(1)};
  }
}

bool let_go_on(const Descriptor& listener, std::uint64_t call) {
  seccomp_notif_resp response{.id = call, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  return ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &response) == 0;
}

std::string Caller::bytes_at(std::uint64_t address, std::size_t most) const {
  if (!memory_) {
    const std::string file = fmt::format("/proc/{}/mem", pid_);
    const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    is_hidden_ = opened < 0 && (errno == EACCES || errno == EPERM);
    memory_ = Descriptor(opened);
  }
  std::string bytes(most, '\0');
  const ssize_t size = pread(memory_.get(), bytes.data(), most, static_cast<off_t>(address));
  bytes.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return bytes;
}

std::string Caller::text_at(std::uint64_t address) const {
  constexpr std::size_t at_a_time = 512;
  constexpr std::size_t longest_argument = std::size_t{1} << 17;
  std::string text;
  while (text.size() < longest_argument) {
    const std::string more = bytes_at(address + text.size(), at_a_time);
    const std::size_t end = more.find('\0');
    text += more.substr(0, end);
    if (more.empty() || end != std::string::npos) break;
  }
  return text;
}

std::vector<std::string> Caller::texts_at(std::uint64_t address) const {
  std::vector<std::string> texts;
  for (;; address += sizeof address) {
    std::uint64_t pointer = 0;
    const std::string bytes = bytes_at(address, sizeof pointer);
    std::memcpy(&pointer, bytes.data(), bytes.size());
    if (pointer == 0) return texts;
    texts.push_back(text_at(pointer));
  }
}

std::string Caller::path(int folder, const std::string& name) const {
  if (name.starts_with('/')) return name;
  const std::string link = folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", pid_)
                                              : fmt::format("/proc/{}/fd/{}", pid_, folder);
  std::error_code error;
  const fs::path start = fs::read_symlink(link, error);
  if (error) return {};
  return name.empty() ? start.string() : (start / name).string();
}

}  // namespace perfgate::os
