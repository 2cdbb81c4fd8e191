#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "os/launcher/parts.hpp"

namespace perfgate::os {
namespace {

constexpr std::array watched_calls{
#ifdef SYS_open
    SYS_open,     SYS_creat,   SYS_rename, SYS_link,
#endif
#ifdef SYS_renameat
    SYS_renameat,
#endif
    SYS_openat,   SYS_openat2, SYS_execve, SYS_execveat, SYS_renameat2, SYS_linkat, SYS_ptrace};

// Before Linux 5.5 a listener can be installed but cannot let a call continue.
bool kernel_can_continue_calls() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.5") >= 0;
}

int install_listener() {
  constexpr std::size_t count = watched_calls.size();
  std::array<sock_filter, count + 3> code{};
  code[0] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  for (std::size_t i = 0; i < count; ++i) {
    code[i + 1] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(watched_calls[i]),
                           static_cast<unsigned char>(count - i), 0);
  }
  code[count + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  code[count + 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  const sock_fprog program{.len = code.size(), .filter = code.data()};

  // SPEC_ALLOW: some kernels would otherwise slow a filtered process with Spectre mitigations.
  constexpr unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

}  // namespace

bool offer_file_watch(int socket) {
  if (!kernel_can_continue_calls()) return false;
  const int listener = install_listener();
  if (listener < 0) return false;

  char byte = 0;
  iovec payload{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof listener)> control{};
  msghdr message{.msg_iov = &payload,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* const rights = CMSG_FIRSTHDR(&message);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof listener);
  std::memcpy(CMSG_DATA(rights), &listener, sizeof listener);
  sendmsg(socket, &message, MSG_NOSIGNAL);
  close(listener);
  return true;
}

}  // namespace perfgate::os
