#include "git/export/owner_keeper.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace perfgate::git {

// A file system's clock can lag the system's.
OwnerKeeper::OwnerKeeper(fs::path git_folder)
    : folder_(std::move(git_folder)), since_(std::time(nullptr) - 1) {}

OwnerKeeper::~OwnerKeeper() {
  struct stat top {};
  if (geteuid() != 0 || stat(folder_.c_str(), &top) != 0 || top.st_uid == 0) return;
  std::error_code error;
  for (fs::recursive_directory_iterator item(folder_, error), end; !error && item != end;
       item.increment(error)) {
    const Descriptor file(open(item->path().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    // A file with a second name may be one of root's own, from elsewhere.
    const bool ours = file && fstat(file.get(), &status) == 0 && status.st_uid == 0 &&
                      status.st_ctime >= since_ &&
                      (S_ISDIR(status.st_mode) || status.st_nlink == 1);
    if (ours && fchownat(file.get(), "", top.st_uid, top.st_gid, AT_EMPTY_PATH) != 0) return;
  }
}

}  // namespace perfgate::git
