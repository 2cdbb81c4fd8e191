#include "workspace/linking/link.hpp"

#include "util/error.hpp"
#include "util/json/codec.hpp"

namespace perfgate {

PERFGATE_JSON_KEYS(workspace::LinkerRun, arguments, directory, variables, output, kept)

}  // namespace perfgate

namespace perfgate::workspace {

fs::path links_folder(const fs::path& entry) {
  return entry / "links";
}

std::vector<LinkerRun> load_links(const fs::path& entry) {
  const fs::path file = links_folder(entry) / "list.json";
  try {
    return load_json<std::vector<LinkerRun>>(JsonDocument(read_file(file), file, "").root());
  } catch (const Error&) {
    return {};
  }
}

void save_links(const std::vector<LinkerRun>& links, const fs::path& entry) {
  publish_file(links_folder(entry) / "list.json", save_json(links).exactly());
}

}  // namespace perfgate::workspace
