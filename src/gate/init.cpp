#include "gate/init.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "gate/rehearsal.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::gate {
namespace {

Error exists_already(const fs::path& file) {
  return {quote(file.string()) + " exists already, and was left as it is",
          "edit it, or see what init would write with 'perfgate init --dry-run'"};
}

void create(const fs::path& file, const std::string& text) {
  const Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!created && errno == EEXIST) throw exists_already(file);
  if (created && write_all(created.get(), text)) return;
  const std::string reason = system_error_text();
  if (created) fs::remove(file);
  throw Error(fmt::format("cannot write {}: {}", quote(file.string()), reason),
              "check the folder's permissions, and the free space");
}

}  // namespace

std::string init(const Request& request, bool dry_run, Progress& progress) {
  const fs::path file = config::config_name;
  if (!dry_run && fs::exists(fs::symlink_status(file))) throw exists_already(file);
  config::Starter starter = config::recognise_project(fs::current_path());
  std::string next =
      "Its commands worked on a copy of your files. Commit it, and run: perfgate compare";
  try {
    rehearse(starter, request, progress);
  } catch (const Error& error) {
    next = fmt::format("WARNING: it is a guess, so check its commands. Trying them failed: {}",
                       printable(error.what()));
    if (starter.benchmarks.empty()) {
      starter.benchmarks.push_back(
          {.name = "program", .command = shell_command("./path/to/program input")});
    }
  }
  std::string text = config::to_toml(starter);
  if (dry_run) return text;
  create(file, text);
  return fmt::format("{}\nWrote {}. {}\n", text, file.string(), next);
}

}  // namespace perfgate::gate
