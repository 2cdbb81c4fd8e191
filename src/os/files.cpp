#include "os/files.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace perfgate::os {

bool copy_in_place(const fs::path& path) {
  const Descriptor original(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  struct stat status {};
  if (!original || fstat(original.get(), &status) != 0 || status.st_uid != geteuid()) return false;

  const fs::path draft = path.parent_path() / ".perfgate-copy";
  const Descriptor copy(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!copy) return false;
  // sendfile really copies, where copy_file_range might share the blocks and leave the cache cold.
  ssize_t sent = 0;
  while ((sent = sendfile(copy.get(), original.get(), nullptr, 64 * mebibyte)) > 0) {
  }
  const std::array times{status.st_atim, status.st_mtim};
  // Renaming over a file would make ext4 write the copy to disk, during the next launch.
  const bool replaced = sent == 0 && fchmod(copy.get(), status.st_mode & ALLPERMS) == 0 &&
                        futimens(copy.get(), times.data()) == 0 && unlink(path.c_str()) == 0 &&
                        rename(draft.c_str(), path.c_str()) == 0;
  if (!replaced) unlink(draft.c_str());
  return replaced;
}

void hand_over_new_files(const fs::path& folder, std::time_t since) {
  struct stat top {};
  if (geteuid() != 0 || stat(folder.c_str(), &top) != 0 || top.st_uid == 0) return;
  std::error_code error;
  for (fs::recursive_directory_iterator item(folder, error), end; !error && item != end;
       item.increment(error)) {
    const Descriptor file(open(item->path().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    // A file with a second name may be one of root's own, from elsewhere.
    const bool ours = file && fstat(file.get(), &status) == 0 && status.st_uid == 0 &&
                      status.st_ctime >= since && (S_ISDIR(status.st_mode) || status.st_nlink == 1);
    if (ours && fchownat(file.get(), "", top.st_uid, top.st_gid, AT_EMPTY_PATH) != 0) return;
  }
}

fs::path this_program_path() {
  return fs::read_symlink("/proc/self/exe");
}

}  // namespace perfgate::os
