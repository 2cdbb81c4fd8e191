#include "measure/fresh_copies.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace perfgate::measure {
namespace {

constexpr std::uintmax_t cheap_bytes = 16 * mebibyte;
constexpr std::size_t most_data_files = 32;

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

}  // namespace

FreshCopies::FreshCopies(const os::FileUse& use, const fs::path& tree) {
  std::uintmax_t data_bytes = 0;
  for (const auto& [file, how] : use.files) {
    std::error_code gone;
    const std::uintmax_t bytes = fs::file_size(file, gone);
    if (gone || !path_within(file, tree) || use.overwritten.contains(file)) continue;
    // Scripts are parsed into fresh memory on every launch, so they count as data.
    if (how == os::Use::executed || is_shared_library(file)) {
      code_.push_back(file);
      code_bytes_ += bytes;
    } else if (data_.size() < most_data_files && data_bytes + bytes <= cheap_bytes) {
      data_.push_back(file);
      data_bytes += bytes;
    }
  }
}

bool FreshCopies::are_cheap() const {
  return code_bytes_ <= cheap_bytes;
}

bool FreshCopies::renew() const {
  for (const fs::path& file : data_) copy_in_place(file);
  bool renewed = true;
  for (const fs::path& file : code_) renewed = copy_in_place(file) && renewed;
  return renewed;
}

}  // namespace perfgate::measure
