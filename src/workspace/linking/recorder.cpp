#include "workspace/linking/recorder.hpp"

#include <algorithm>
#include <set>

#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"
#include "workspace/footprint/footprint.hpp"
#include "workspace/linking/arguments.hpp"

namespace perfgate::workspace {
namespace {

// A build may move or copy what it has linked, so some links are kept whose output is gone.
constexpr std::size_t most_without_an_output = 16;

bool is_a_linker(const fs::path& program) {
  static const ByteRegex names(R"(.*/(([^/]*-)?(ld|lld|mold)(\.\w+)?(-\d+)?|tool/[^/]+/link))");
  return RE2::FullMatch(program.string(), names);
}

bool only_tries_the_toolchain(const LinkerRun& link) {
  static const ByteRegex probes("/(conftest|cmTC_|CompilerId|meson-private/)");
  return RE2::PartialMatch(link.output.string(), probes);
}

Environment variables_for_linkers(Environment all) {
  static const RE2 heeded(
      "LD_.*|LDEMULATION|COLLECT_.*|COMPILER_PATH|GCC_EXEC_PREFIX|"
      "GO(ROOT.*|OS|ARCH|AMD64|ARM64|EXPERIMENT|FIPS140)");
  std::erase_if(all, [](const auto& each) { return !RE2::FullMatch(each.first, heeded); });
  // GCC's options are among them, and these are kept in the cache.
  for (auto& [name, value] : all) value = masked_output(value);
  return all;
}

fs::path new_folder_in(const fs::path& parent) {
  fs::create_directories(parent);
  for (std::size_t number = 0;; ++number) {
    if (fs::create_directory(parent / std::to_string(number)))
      return parent / std::to_string(number);
  }
}

// The last link of each output that is there, and the latest of the others.
std::vector<LinkerRun> worth_keeping(std::vector<LinkerRun> links) {
  std::vector<LinkerRun> kept;
  std::set<fs::path> outputs;
  std::size_t others = 0;
  std::ranges::reverse(links);
  for (const LinkerRun& link : links) {
    std::error_code missing;
    const bool is_current = outputs.insert(link.output).second && fs::exists(link.output, missing);
    if (is_current || ++others <= most_without_an_output) {
      kept.insert(kept.begin(), link);
    } else {
      remove_tree(link.kept);
    }
  }
  return kept;
}

}  // namespace

LinkRecorder::LinkRecorder(fs::path entry, os::Launch& launch)
    : entry_(std::move(entry)), temporary_folder_(launch.environment["TMPDIR"]) {
  launch.executions = {is_a_linker, [this](const os::Execution& execution) {
                         try {
                           note(execution);
                         } catch (const std::exception&) {
                           // That program cannot be relinked, and its results will say so.
                         }
                       }};
}

void LinkRecorder::note(const os::Execution& execution) {
  LinkerRun link{with_response_files_read(execution.arguments, execution.directory),
                 execution.directory, variables_for_linkers(execution.environment)};
  const auto output = take_option(link.arguments, {"-o", "--output"});
  link.output = (link.directory / output.value_or("a.out")).lexically_normal();
  if (link.arguments.size() <= 2 || only_tries_the_toolchain(link)) return;
  link.kept = new_folder_in(links_folder(entry_));
  hold_inputs(noted_.emplace_back(Noted{std::move(link)}));
}

void LinkRecorder::hold_inputs(Noted& noted) {
  LinkerRun& link = noted.link;
  for (const auto& [argument, file] : input_files(link.arguments, link.directory)) {
    if (link.is_of_go() && link.arguments[argument - 1] == "-importcfg") {
      hold_go_packages(link, link.arguments[argument]);
    } else if (const fs::path copy = hold(file, link); !copy.empty()) {
      noted.inputs.push_back({argument, file, size_and_date_of(file), copy});
    }
  }
}

void LinkRecorder::hold_go_packages(LinkerRun& link, std::string& list_argument) {
  std::vector<std::string> lines = split(read_file(link.directory / list_argument), '\n');
  for (std::string& line : lines) {
    if (!line.starts_with("packagefile ")) continue;
    const std::size_t path = line.find('=') + 1;
    if (const fs::path copy = hold(line.substr(path), link); !copy.empty())
      line.replace(path, line.size(), copy.string());
  }
  list_argument = link.kept / "importcfg";
  publish_file(list_argument, join(lines, "\n"));
}

fs::path LinkRecorder::hold(const fs::path& file, const LinkerRun& link) {
  std::error_code error;
  const fs::path real = fs::canonical(file, error);
  if (error || !(path_within(real, entry_) || path_within(real, temporary_folder_))) return {};
  fs::path copy = link.kept / (std::to_string(held_++) + "-" + file.filename().string());
  fs::create_hard_link(real, copy, error);
  if (error) fs::copy_file(real, copy);
  return copy;
}

void LinkRecorder::finish() {
  if (noted_.empty()) return;
  std::vector<LinkerRun> links = load_links(entry_);
  std::erase_if(links, [&](const LinkerRun& earlier) {
    const bool is_replaced = std::ranges::any_of(
        noted_, [&](const Noted& each) { return each.link.output == earlier.output; });
    if (is_replaced) remove_tree(earlier.kept);
    return is_replaced;
  });
  for (auto& [link, inputs] : noted_) {
    for (const Input& input : inputs) {
      if (size_and_date_of(input.file) == input.size_and_date) {
        fs::remove(input.copy);
      } else {
        replace_input(link.arguments[input.argument], input.copy);
      }
    }
    links.push_back(link);
  }
  save_links(worth_keeping(links), entry_);
}

}  // namespace perfgate::workspace
