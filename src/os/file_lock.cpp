#include "os/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::os {

std::optional<FileLock> FileLock::try_acquire(const fs::path& path) {
  for (;;) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return std::nullopt;
      throw Error(fmt::format("cannot lock {}: {}", quote(path.string()), system_error_text()),
                  "give --cache-dir a folder that you can write to, on a disk that has locks");
    }
    // The last holder may have removed the file between our open and our flock.
    struct stat held {};
    struct stat present {};
    if (fstat(file.get(), &held) == 0 && stat(path.c_str(), &present) == 0 &&
        held.st_ino == present.st_ino) {
      return FileLock(path, std::move(file));
    }
  }
}

FileLock::~FileLock() {
  if (file_) unlink(path_.c_str());
}

}  // namespace perfgate::os
