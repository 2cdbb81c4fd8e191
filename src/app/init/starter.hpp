#pragma once

#include <string>
#include <vector>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"

// The first perfgate.toml of a project.
namespace perfgate::app {

struct Starter {
  struct Benchmark {
    std::string name;
    Command command;
    std::string harness;
    std::string packages;
    fs::path cwd;
    Environment env;
    fs::path size;
    std::vector<std::string> excluded;
    std::string found;  // What trying it showed, as a sentence.
    std::string comment;
  };

  // One project, of which a repository may have several.
  struct Part {
    fs::path folder;   // From the config's; empty for that one.
    std::string kind;  // "CMake".
    std::string build;
    // Where the build leaves programs and libraries, as globs. Only a trial build can tell which.
    std::vector<std::string> products;
    std::vector<Benchmark> benchmarks;
    bool tracks_dependencies = false;       // So that building on top of an earlier build is safe.
    std::string target_option;              // Comes before the names of the only programs to build.
    std::vector<std::string> spare_builds;  // To try in turn if `build` fails.

    // False if there is none left.
    bool take_a_spare_build() {
      if (spare_builds.empty()) return false;
      build = spare_builds.front();
      spare_builds.erase(spare_builds.begin());
      return true;
    }
    [[nodiscard]] bool makes_jars() const { return kind == "Maven" || kind == "Gradle"; }
    // As a command for the config's folder.
    [[nodiscard]] std::string build_command() const;
  };

  std::vector<Part> parts;
  // Benchmarks and programs that the config does not gate. Each cause is a clause that says why.
  std::vector<Problem> left_out;

  [[nodiscard]] bool times_something() const;
  [[nodiscard]] bool gates_something() const;
};

std::string to_toml(const Starter::Benchmark& benchmark);
std::string to_toml(const Starter& starter);

inline constexpr const char* jmh_by_hand =
    R"(build them under [build], and add a [[benchmark]] with harness = "jmh" and command = "java -cp CLASSPATH org.openjdk.jmh.Main")";

inline constexpr std::string_view example_benchmark =
    "[[benchmark]]\nname = \"typical\"\ncommand = \"./program input\"";

}  // namespace perfgate::app
