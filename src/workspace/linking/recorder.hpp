#pragma once

#include "os/process/run.hpp"
#include "workspace/linking/link.hpp"

namespace perfgate::workspace {

// Notes each link of a launch as the linker starts, and holds on to its inputs: `cc a.c -o app`
// removes its object as soon as the link is done. The launch itself runs as it always does.
class LinkRecorder {
 public:
  // The launch's files must be watched, and it must end before this does.
  LinkRecorder(fs::path entry, os::Launch& launch);
  LinkRecorder(const LinkRecorder&) = delete;
  LinkRecorder& operator=(const LinkRecorder&) = delete;

  // Once the launch has ended: adds its links to the entry's.
  void finish();

 private:
  struct Input {
    std::size_t argument;
    fs::path file;
    std::string size_and_date;
    fs::path copy;
  };
  struct Noted {
    LinkerRun link;
    std::vector<Input> inputs;
  };

  void note(const os::Execution& execution);
  void hold_inputs(Noted& noted);
  // Gives the list of packages a copy that names held files.
  void hold_go_packages(LinkerRun& link, std::string& list_argument);
  // Where the file is held; empty for one that the build does not own.
  fs::path hold(const fs::path& file, const LinkerRun& link);

  fs::path entry_;
  fs::path temporary_folder_;
  std::vector<Noted> noted_;
  std::size_t held_ = 0;
};

}  // namespace perfgate::workspace
