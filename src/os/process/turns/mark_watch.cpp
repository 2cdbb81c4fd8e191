#include "os/process/turns/mark_watch.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

#include "os/process/watched_call.hpp"

namespace perfgate::os {

void MarkWatch::serve() {
  constexpr std::size_t most_bytes = 1 << 14;
  seccomp_notif request{};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) return;
  const std::string text =
      Caller(request.pid)
          .bytes_at(request.data.args[1], std::min<std::size_t>(request.data.args[2], most_bytes));
  if (!RE2::PartialMatch(text, mark_)) {
    let_go_on(listener_, request.id);
    return;
  }
  // A signal may have made the held call start again.
  release();
  thread_ = static_cast<pid_t>(request.pid);
  call_ = request.id;
}

void MarkWatch::release() {
  if (std::exchange(thread_, 0) != 0) let_go_on(listener_, call_);
}

}  // namespace perfgate::os
