#pragma once

namespace perfgate::os {

// Which of a program's system calls are watched.
enum class Watching {
  nothing,
  files,
  closely,  // Far slower, and gives a Reach as well.
  // Not for builds: a signal can cut a watched fork short, which few programs expect.
  files_and_company,
};

}  // namespace perfgate::os
