#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "os/launcher/watching.hpp"
#include "os/process/reach.hpp"
#include "os/process/watched_call.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::os {

// A program that is about to start.
struct Execution {
  std::vector<std::string> arguments;  // The first is its absolute path.
  fs::path directory;
  Environment environment;
};

// Is told of the programs that it wants, while they wait to start. Neither call may throw.
struct ExecutionWatch {
  std::function<bool(const fs::path& program)> wants;
  std::function<void(const Execution&)> take;
};

enum class Use { read, executed };

// Who opened a file. A compiler's process is known by a hash of its source, and of how often that
// was compiled before. Any other process is `no_compiler`.
using Readers = std::set<std::uint64_t>;
inline constexpr std::uint64_t no_compiler = 0;

// The regular files that a launch used, by canonical path. Those that it wrote first are left out.
struct FileUse {
  std::map<fs::path, Use> files;
  std::map<fs::path, Readers> readers;  // Of each that was opened.
  std::set<fs::path> overwritten;       // Opened to be changed, other than by appending.
  std::set<fs::path> written;           // Created, written, or renamed or linked into place.
  std::set<fs::path> created;           // Those of them that were not there before.
  std::set<fs::path> absent_programs;   // What it tried to execute, and could not.
  bool ran_what_it_wrote = false;
  // It needed ptrace, a watch of its own, or privileges that a watched program cannot gain.
  bool was_hindered = false;
  // Watching may have changed what it did: it was hindered, or a signal cut a watched call short.
  bool disturbed = false;
  bool read_its_own_program = false;  // By way of /proc.
  bool had_company = false;           // It made one of calls::of_company, if those were watched.
  bool had_peers = false;  // Not only to start a process, but for a thread, a socket or a lock.
  std::optional<Reach> reach;

  // For two programs that make one launch. Its reach is then not known.
  void add(const FileUse& more);
};

// The gate's end of a launcher's seccomp listener.
class FileWatch {
 public:
  // `executions` must outlive this.
  FileWatch(Descriptor listener, Watching watching, const ExecutionWatch& executions);

  [[nodiscard]] int descriptor() const { return listener_.get(); }
  // Records the call that is waiting, and lets it go on.
  void serve();
  // Empty if it could not read what some process asked for.
  [[nodiscard]] std::optional<FileUse> result() const;

 private:
  void take(const seccomp_data& call, const Caller& caller, pid_t process);
  void record(const std::string& path, bool executes, int open_flags, pid_t process);
  std::uint64_t reader_of(const std::string& path, pid_t process);

  Descriptor listener_;
  const ExecutionWatch& executions_;
  std::optional<Reach> reach_;
  std::map<std::string, Use> used_;
  std::map<std::string, bool> written_;  // Whether it was created.
  std::set<std::string> overwritten_;
  std::set<fs::path> absent_programs_;
  std::map<std::string, Readers> opened_;
  std::map<pid_t, std::uint64_t> compilers_;
  std::map<std::string, std::size_t> compilations_;  // Of each source.
  bool has_run_ccache_ = false;
  bool read_its_own_program_ = false;
  bool has_started_a_process_ = false;
  std::vector<pid_t> parents_;  // One for each call of company.
  bool has_probed_itself_ = false;
  bool had_peers_ = false;
  bool ran_what_it_wrote_ = false;
  bool is_blind_ = false;
  bool was_hindered_ = false;
  bool disturbed_ = false;
};

}  // namespace perfgate::os
