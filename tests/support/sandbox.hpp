#pragma once

#include <json/json.h>
#include <sys/types.h>

#include <string>

#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::testing {

struct Ran {
  int status = -1;
  std::string out;
  std::string err;
  long peak_kibibytes = 0;
  Json::Value report;  // Null unless it wrote one.

  [[nodiscard]] std::string text() const { return out + err; }
  // Fails the test if the report has no such result.
  [[nodiscard]] Json::Value result(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::string verdict(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::string warnings() const;
};

// A temporary home with a git repository in it. Commands get a small, fixed environment, in which
// $OUT is a folder outside the repository. They are started with fork and exec, and not through
// perfgate's launcher, which would clean up what a test is meant to find.
class Sandbox {
 public:
  explicit Sandbox(const std::string& repository_name = "repo");
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  Environment environment;

  [[nodiscard]] const fs::path& repository() const { return repository_; }
  [[nodiscard]] fs::path outside() const { return home_ / "out"; }
  [[nodiscard]] fs::path cache() const { return home_ / ".cache/perfgate/builds"; }

  // Adds the caller's PATH after the system's, for programs such as cargo and act.
  void use_callers_tools();

  // Lets npm install Vitest, and cargo build Criterion, with no network. False if they cannot.
  [[nodiscard]] bool offer_vitest();
  [[nodiscard]] bool offer_criterion();

  // Paths are relative to the repository. Text that starts with #! is made executable.
  void write(const fs::path& path, const std::string& text) const;
  [[nodiscard]] std::string read(const fs::path& path) const;
  [[nodiscard]] std::size_t lines_in(const fs::path& path) const;
  void commit(const std::string& subject = "change") const;
  // Commits `base` as the file, then `head`.
  void commit_change(const fs::path& path, const std::string& base, const std::string& head) const;

  // Runs a script in the repository, and fails the test if it fails. Returns its output, trimmed.
  std::string sh(const std::string& script) const;
  [[nodiscard]] Ran try_sh(const std::string& script) const;

  // `arguments` is shell text. gate() adds --json, and reads the report.
  [[nodiscard]] Ran perfgate(const std::string& arguments) const;
  [[nodiscard]] Ran gate(const std::string& arguments = "compare HEAD~1 HEAD") const;
  // The same in two steps. `job` keeps the files of simultaneous runs apart.
  [[nodiscard]] pid_t start_gate(const std::string& arguments, const std::string& job) const;
  [[nodiscard]] Ran finish(pid_t pid, const std::string& job) const;

 private:
  [[nodiscard]] pid_t start(const std::string& script, const std::string& job) const;

  fs::path home_;
  fs::path repository_;
};

// A [[benchmark]] whose command prints the figure `score`, in seconds. Scripted figures make a
// verdict independent of the machine.
std::string scored_benchmark(const std::string& name, const std::string& command,
                             const std::string& more_keys = "");

// Polls for up to a minute. False if `path` never had a whole line in it.
bool wait_for_line(const fs::path& path);

}  // namespace perfgate::testing
