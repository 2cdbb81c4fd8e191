#include "workload/program/fresh_copies.hpp"

#include "os/files.hpp"

namespace perfgate::workload {
namespace {

constexpr std::uintmax_t cheap_bytes = 16 * mebibyte;
constexpr std::size_t most_data_files = 32;

}  // namespace

FreshCopies::FreshCopies(const os::FileUse& use, const fs::path& tree) {
  std::uintmax_t data_bytes = 0;
  for (const auto& [file, how] : use.files) {
    std::error_code gone;
    const std::uintmax_t bytes = fs::file_size(file, gone);
    if (gone || !path_within(file, tree) || use.overwritten.contains(file)) continue;
    // Scripts are parsed into fresh memory on every launch, so they count as data.
    if (how == os::Use::executed || library_kind(file) == Library::shared) {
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
  for (const fs::path& file : data_) os::copy_in_place(file);
  bool renewed = true;
  for (const fs::path& file : code_) renewed = os::copy_in_place(file) && renewed;
  return renewed;
}

}  // namespace perfgate::workload
