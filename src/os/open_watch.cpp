#include "os/open_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>

namespace perfgate::os {

OpenWatch::OpenWatch(const std::vector<fs::path>& files) : events_(inotify_init1(IN_CLOEXEC)) {
  for (const fs::path& file : files) {
    if (inotify_add_watch(events_.get(), file.c_str(), IN_OPEN) < 0) events_ = Descriptor();
  }
}

bool OpenWatch::may_have_been_opened() const {
  pollfd waiting{events_.get(), POLLIN, 0};
  return !events_ || poll(&waiting, 1, 0) != 0;
}

}  // namespace perfgate::os
