#include "app/init/init.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "app/init/rehearsal.hpp"
#include "app/init/survey.hpp"
#include "config/plan.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

Error exists_already(const fs::path& file) {
  return {quote(file) + " exists already, and was left as it is",
          "edit it, or see what init would write with 'perfgate init --dry-run'"};
}

void create(const fs::path& file, const std::string& text) {
  const Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!created && errno == EEXIST) throw exists_already(file);
  if (created && write_all(created.get(), text)) return;
  const std::string reason = system_error_text();
  if (created) fs::remove(file);
  throw Error(fmt::format("cannot write {}: {}", quote(file), reason),
              "check the folder's permissions, and the free space");
}

Error nothing_to_gate(const Starter& starter, bool is_dry_run) {
  std::string reasons;
  for (const Problem& problem : starter.left_out)
    reasons += "\n- " + replace_all(problem.text(), "\n", "\n  ");
  return Error(
      {"init found no benchmark that it can vouch for",
       fmt::format("{}, and add a command that does typical work for 10 ms or more:\n{}",
                   is_dry_run ? "write perfgate.toml" : "open the perfgate.toml that it has begun",
                   example_benchmark),
       reasons});
}

std::string next_step(const Starter& starter) {
  if (!starter.times_something())
    return "No benchmark was found, so it gates size alone, and no slowdown can fail it.";
  return fmt::format(
      "Its commands worked on a copy of your files.{} Commit it, and run: perfgate compare",
      starter.left_out.empty() ? "" : " Its comments say what is left out.");
}

}  // namespace

Answer run(const InitRequest& request, Session& session) {
  const fs::path file = config::config_name;
  if (!request.dry_run && fs::exists(fs::symlink_status(file))) throw exists_already(file);
  Starter starter = survey(fs::current_path());
  rehearse(starter, request.measuring, session);
  const std::string text = to_toml(starter);
  if (!request.dry_run) create(file, text);
  if (!starter.gates_something()) throw nothing_to_gate(starter, request.dry_run);
  if (request.dry_run) return text;
  return fmt::format("{}\nWrote {}. {}\n", text, file.string(), next_step(starter));
}

}  // namespace perfgate::app
