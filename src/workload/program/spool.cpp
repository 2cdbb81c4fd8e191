#include "workload/program/spool.hpp"

#include <fmt/format.h>

#include <fstream>

#include "util/error.hpp"

namespace perfgate::workload {

void Spool::add(std::string_view chunk) {
  constexpr std::size_t most_in_memory = 16 * mebibyte;
  size_ += chunk.size();
  if (size_ > max_input_bytes) return;
  pending_ += chunk;
  if (pending_.size() <= most_in_memory) return;
  const TemporaryFolder& folder = folder_ ? *folder_ : folder_.emplace();
  std::ofstream(folder.path() / "output", std::ios::app) << pending_;
  pending_.clear();
}

std::string Spool::take() {
  if (size_ > max_input_bytes) {
    throw Error(fmt::format("its output is over the limit of {} MiB", max_input_bytes / mebibyte),
                "have it print less, or write its results to the file {output}");
  }
  std::string text = (folder_ ? read_file(folder_->path() / "output") : "") + pending_;
  if (text.size() != size_)
    throw Error("its output could not be kept", "free some space in $TMPDIR");
  return text;
}

}  // namespace perfgate::workload
