#include "support/sandbox.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "support/catch.hpp"
#include "util/text.hpp"

namespace perfgate::testing {

Json::Value Ran::result(const std::string& benchmark, const std::string& metric) const {
  for (const Json::Value& each : report["results"]) {
    if (each["benchmark"] == benchmark && each["metric"] == metric) return each;
  }
  FAIL("no result for " << benchmark << " " << metric << " in:\n" << text());
  return {};
}

std::string Ran::verdict(const std::string& benchmark, const std::string& metric) const {
  return result(benchmark, metric)["verdict"].asString();
}

std::string Ran::warnings() const {
  std::string all;
  for (const Json::Value& warning : report["warnings"]) all += warning.asString() + "\n";
  return all;
}

Sandbox::Sandbox(const std::string& repository_name) {
  std::string folder = (fs::temp_directory_path() / "perfgate-test-XXXXXX").string();
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  home_ = fs::canonical(folder);
  repository_ = home_ / repository_name;
  fs::create_directories(repository_);
  fs::create_directories(outside() / "bin");
  environment = {{"HOME", home_},
                 {"OUT", outside()},
                 {"PERFGATE", PERFGATE_PROGRAM},
                 {"PATH", (outside() / "bin").string() + ":/usr/bin:/bin"},
                 {"GIT_CONFIG_NOSYSTEM", "1"}};
  write(home_ / ".gitconfig",
        "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        "[protocol \"file\"]\nallow = always\n");
  sh("git init -q");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(home_, ignored);
}

void Sandbox::use_callers_tools() {
  const auto variable = [](const char* name, const std::string& otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : otherwise;
  };
  environment["PATH"] += ":/usr/sbin:" + variable("PATH", "/sbin");
  environment["RUSTUP_HOME"] = variable("RUSTUP_HOME", variable("HOME", "") + "/.rustup");
}

bool Sandbox::offer_vitest() {
  const fs::path folder = PERFGATE_SOURCE_DIR "/build/node";
  if (!fs::exists(folder / "done")) return false;
  use_callers_tools();
  environment["npm_config_registry"] = trim(read_file(folder / "done"));
  environment["npm_config_cache"] = folder / "cache";
  environment["npm_config_offline"] = "true";
  return true;
}

bool Sandbox::offer_criterion() {
  use_callers_tools();
  // Unoptimised, its crates compile three times as fast.
  write(home_ / ".cargo/config.toml",
        "source.crates-io.replace-with = 'debian'\n"
        "source.debian.directory = '/usr/share/cargo/registry'\n"
        "profile.bench.package.'*'.opt-level = 0\n");
  return try_sh("cargo --version && ls /usr/share/cargo/registry/criterion-*").status == 0;
}

void Sandbox::write(const fs::path& path, const std::string& text) const {
  publish_file(repository_ / path, text);
  if (text.starts_with("#!")) {
    fs::permissions(repository_ / path, fs::perms::owner_exec, fs::perm_options::add);
  }
}

std::string Sandbox::read(const fs::path& path) const {
  return read_file(repository_ / path);
}

std::size_t Sandbox::lines_in(const fs::path& path) const {
  const std::string text = fs::exists(repository_ / path) ? read(path) : "";
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

void Sandbox::commit(const std::string& subject) const {
  sh("git add -A && git commit -q --allow-empty -m " + shell_quote(subject));
}

void Sandbox::commit_change(const fs::path& path, const std::string& base,
                            const std::string& head) const {
  write(path, base);
  commit("base");
  write(path, head);
  commit("head");
}

pid_t Sandbox::start(const std::string& script, const std::string& job) const {
  const std::string files = shell_quote((home_ / job).string());
  std::vector<std::string> words{"env", "-i"};
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), {"sh", "-c",
                             fmt::format("exec </dev/null >{0}.out 2>{0}.err; cd {1}\n{2}", files,
                                         shell_quote(repository_.string()), script)});
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (auto& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  fs::remove(home_ / (job + ".json"));
  const pid_t pid = fork();
  if (pid == 0) {
    execvp(argv.front(), argv.data());
    _exit(127);
  }
  REQUIRE(pid > 0);
  return pid;
}

Ran Sandbox::finish(pid_t pid, const std::string& job) const {
  int status = 0;
  rusage usage{};
  REQUIRE(wait4(pid, &status, 0, &usage) == pid);
  Ran ran{.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = read_file(home_ / (job + ".out")),
          .err = read_file(home_ / (job + ".err")),
          .peak_kibibytes = usage.ru_maxrss};
  if (std::ifstream report(home_ / (job + ".json")); report) report >> ran.report;
  return ran;
}

Ran Sandbox::try_sh(const std::string& script) const {
  return finish(start(script, "job"), "job");
}

std::string Sandbox::sh(const std::string& script) const {
  const Ran ran = try_sh("set -e\n" + script);
  INFO(script << "\n" << ran.text());
  REQUIRE(ran.status == 0);
  return std::string(trim(ran.out));
}

Ran Sandbox::perfgate(const std::string& arguments) const {
  return try_sh("exec \"$PERFGATE\" " + arguments);
}

pid_t Sandbox::start_gate(const std::string& arguments, const std::string& job) const {
  return start(fmt::format(R"(exec "$PERFGATE" {} --json "$HOME/{}.json")", arguments, job), job);
}

Ran Sandbox::gate(const std::string& arguments) const {
  Ran ran = finish(start_gate(arguments, "job"), "job");
  UNSCOPED_INFO(ran.text());
  return ran;
}

std::string scored_benchmark(const std::string& name, const std::string& command,
                             const std::string& more_keys) {
  return fmt::format(
      "[[benchmark]]\nname = '{}'\ncommand = '''{} '''\n{}\n"
      "[[benchmark.metric]]\nname = 'score'\npattern = '^([0-9.]+)$'\nunit = 's'\n",
      name, command, more_keys);
}

bool wait_for_line(const fs::path& path) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (fs::exists(path) && read_file(path).ends_with('\n')) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace perfgate::testing
