#pragma once

#include <vector>

#include "util/files.hpp"

namespace perfgate::os {

// Notices when any process opens one of a few files. It costs that process nothing.
class OpenWatch {
 public:
  explicit OpenWatch(const std::vector<fs::path>& files);

  // Also true where the kernel allows no watch.
  [[nodiscard]] bool may_have_been_opened() const;

 private:
  Descriptor events_;
};

}  // namespace perfgate::os
