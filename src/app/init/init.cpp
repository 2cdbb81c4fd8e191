#include "app/init/init.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "app/init/rehearsal.hpp"
#include "config/plan.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::app {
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

Answer run(const InitRequest& request, Session& session) {
  const fs::path file = config::config_name;
  if (!request.dry_run && fs::exists(fs::symlink_status(file))) throw exists_already(file);
  Starter starter = recognise_project(fs::current_path());
  std::string next =
      "Its commands worked on a copy of your files. Commit it, and run: perfgate compare";
  try {
    rehearse(starter, session);
  } catch (const Error& error) {
    next = fmt::format("WARNING: it is a guess, so check its commands. Trying them failed: {}",
                       printable(error.what()));
    if (starter.benchmarks.empty()) {
      starter.benchmarks.push_back(
          {.name = "program", .command = shell_command("./path/to/program input")});
    }
  }
  std::string text = to_toml(starter);
  if (request.dry_run) return text;
  create(file, text);
  return fmt::format("{}\nWrote {}. {}\n", text, file.string(), next);
}

}  // namespace perfgate::app
