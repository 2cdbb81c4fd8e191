#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <span>

#include "os/launcher/calls.hpp"
#include "os/launcher/parts.hpp"

namespace perfgate::os {
namespace {

// A seccomp filter, made without allocating.
class Filter {
 public:
  void load(std::size_t offset) {
    add(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<unsigned>(offset)));
  }
  // Skips one count of instructions if the test holds, and the other if not.
  void skip(unsigned short test, unsigned value, unsigned char if_so, unsigned char if_not) {
    add(BPF_JUMP(BPF_JMP | test | BPF_K, value, if_so, if_not));
  }
  void answer(unsigned action) { add(BPF_STMT(BPF_RET | BPF_K, action)); }

  void stop_at(std::span<const int> numbers) {
    for (const int number : numbers) {
      skip(BPF_JEQ, static_cast<unsigned>(number), 0, 1);
      answer(SECCOMP_RET_USER_NOTIF);
    }
  }

  sock_fprog program() { return {.len = size_, .filter = code_.data()}; }

 private:
  void add(sock_filter instruction) { code_[size_++] = instruction; }

  std::array<sock_filter, 256> code_{};
  unsigned short size_ = 0;
};

// Before Linux 5.5 a listener can be installed but cannot let a call continue.
bool kernel_can_continue_calls() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.5") >= 0;
}

Filter filter_of_files(Watching watching) {
  const bool closely = watching == Watching::closely;
  Filter filter;
  // The gate makes what it can of another instruction set's calls.
  filter.load(offsetof(seccomp_data, arch));
  filter.skip(BPF_JEQ, calls::architecture, 1, 0);
  filter.answer(SECCOMP_RET_USER_NOTIF);
  filter.load(offsetof(seccomp_data, nr));
  filter.stop_at(calls::of_watching);
  filter.stop_at(calls::of_files);
  if (watching == Watching::files_and_company) filter.stop_at(calls::of_company);
  if (closely) {
    filter.stop_at(calls::on_a_path);
    filter.stop_at(calls::in_a_folder);
    filter.stop_at(calls::of_listing);
    filter.stop_at(calls::of_sockets);
    filter.stop_at(calls::out_of_sight);
    filter.skip(BPF_JEQ, SYS_mmap, 0, 3);
    filter.load(offsetof(seccomp_data, args[2]));
    filter.skip(BPF_JSET, PROT_EXEC, 0, 1);
    filter.answer(SECCOMP_RET_USER_NOTIF);
  }
  filter.answer(SECCOMP_RET_ALLOW);
  return filter;
}

Filter filter_of_writes(int descriptor) {
  Filter filter;
  filter.load(offsetof(seccomp_data, arch));
  filter.skip(BPF_JEQ, calls::architecture, 0, 5);
  filter.load(offsetof(seccomp_data, nr));
  filter.skip(BPF_JEQ, SYS_write, 0, 3);
  filter.load(offsetof(seccomp_data, args[0]));
  filter.skip(BPF_JEQ, static_cast<unsigned>(descriptor), 0, 1);
  filter.answer(SECCOMP_RET_USER_NOTIF);
  filter.answer(SECCOMP_RET_ALLOW);
  return filter;
}

int install_listener(Filter filter) {
  const sock_fprog program = filter.program();

  // SPEC_ALLOW: some kernels would otherwise slow a filtered process with Spectre mitigations.
  constexpr unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

}  // namespace

// A process gives up gaining privileges before it can even try, and for good. So a child tries.
bool can_watch_files() {
  if (!kernel_can_continue_calls() || calls::architecture == 0) return false;
  const pid_t child = fork();
  if (child == 0) _exit(install_listener(filter_of_files(Watching::files)) < 0 ? 1 : 0);
  int status = 1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

bool offer_watch(int socket, Watching watching, int marked_descriptor) {
  const int listener = install_listener(marked_descriptor > 0 ? filter_of_writes(marked_descriptor)
                                                              : filter_of_files(watching));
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
