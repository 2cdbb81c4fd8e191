#include "workload/layout/relinker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "workload/layout/lto.hpp"
#include "workspace/linking/arguments.hpp"

namespace perfgate::workload {
namespace {

using workspace::LinkerRun;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(reason, "");
}

bool has_argument(const LinkerRun& link, const RE2& pattern) {
  return std::ranges::any_of(
      link.arguments, [&](const std::string& each) { return RE2::FullMatch(each, pattern); });
}

// Completes the program's name.
std::optional<std::string> obstacle_in(const LinkerRun& link) {
  static const ByteRegex other_linker(R"(.*\b(gold|mold))");
  static const ByteRegex own_order(
      R"(--?((symbol|section|call-graph)-ordering-file|sort-section|script|section-start)(=.*)?|-d?T.*)");
  if (link.is_of_go()) return std::nullopt;
  std::error_code missing;
  if (std::string name;
      RE2::FullMatch(fs::canonical(link.arguments.front(), missing).string(), other_linker, &name))
    return fmt::format("is linked by {}, and only GNU ld and lld can be told where to put code",
                       name);
  if (has_argument(link, own_order))
    return "has its code placed by a script or an order of its own";
  return std::nullopt;
}

// Without what would write other files, take the symbols away, or hand back cached objects.
LinkerRun plain_form_of(LinkerRun link) {
  static const ByteRegex unwanted(
      R"(-[sxM]|--(strip-all|discard-all|print-map|cref|fatal-warnings|gdb-index|thinlto-cache-.*)|)"
      R"(--?plugin-opt=(-fresolution=|cache-|obj-path=|dwo_dir=).*)");
  if (link.is_of_go()) {
    workspace::take_option(link.arguments, {"-randlayout"});
    return link;
  }
  workspace::take_option(link.arguments, {"-Map", "--Map", "--dependency-file"});
  std::erase_if(link.arguments,
                [](const std::string& each) { return RE2::FullMatch(each, unwanted); });
  return link;
}

struct Candidate {
  enum class Sign { same_image, same_name, none };
  Sign sign;
  LinkerRun link;
};

// A build may have stripped, copied or moved what it linked. Likeliest first.
std::vector<Candidate> candidates_for(const fs::path& file, const std::string& image,
                                      const fs::path& entry) {
  const auto has_the_image = [&](const fs::path& output) {
    const auto linked = formats::Elf::open(output);
    return linked && linked->image() == image;
  };
  std::vector<Candidate> all;
  std::set<fs::path> later_outputs;
  std::vector<LinkerRun> links = workspace::load_links(entry);
  std::ranges::reverse(links);
  for (const LinkerRun& link : links) {
    const bool is_gone = !later_outputs.insert(link.output).second || !fs::exists(link.output);
    if (!is_gone && has_the_image(link.output)) {
      all.push_back({Candidate::Sign::same_image, link});
    } else if (link.output.filename() == file.filename()) {
      all.push_back({Candidate::Sign::same_name, link});
    } else if (is_gone) {
      all.push_back({Candidate::Sign::none, link});
    }
  }
  std::ranges::stable_sort(all, {}, &Candidate::sign);
  return all;
}

}  // namespace

Relinker::Relinker(const workspace::Workspace& workspace, Side side, const fs::path& file,
                   fs::path folder, os::Host& host)
    : name_(quote(file.lexically_relative(workspace.tree(side).site.folder).string())),
      folder_(std::move(folder)),
      environment_(workspace.isolation(side, workspace.build.env).environment()),
      timeout_(workspace.build.timeout) {
  fs::create_directories(folder_);
  const auto program = formats::Elf::open(file);
  const std::string image = program ? program->image() : "";
  std::optional<Error> likeliest;
  for (const auto& [sign, link] : candidates_for(file, image, workspace.tree(side).site.entry)) {
    try {
      if (const auto obstacle = obstacle_in(link)) refuse(name_ + " " + *obstacle);
      link_ = plain_form_of(link);
      reproduce(image, host);
      return;
    } catch (const Error& error) {
      if (!likeliest && sign != Candidate::Sign::none) likeliest = error;
    }
  }
  refuse(likeliest ? likeliest->problem().cause
                   : fmt::format("no link that was seen under [build] gives {}", name_));
}

void Relinker::reproduce(const std::string& image, os::Host& host) {
  const fs::path output = folder_ / "as-built";
  const auto check_it_is_the_same = [&](const os::Finished& finished) {
    check_success(finished);
    if (const auto linked = formats::Elf::open(output); !linked || linked->image() != image)
      refuse("a step after the link changes " + name_ +
             ", so a relinked copy would not be the same program");
  };
  if (link_.is_of_go()) {
    check_it_is_the_same(host.run(launch_with({}, output)));
    fs::remove(output);
    return;
  }

  const fs::path map = folder_ / "map";
  const std::vector options{"-Map=" + map.string()};
  std::vector launches{launch_with(options, output)};
  // That lengthens short jumps between functions, so it cannot be the link that is checked.
  if (os::Launch split = launch_with({}, folder_ / "split"); split_into_functions(split))
    launches.push_back(std::move(split));
  const auto objects_of = [&](std::size_t launch) {
    return folder_ / fmt::format("objects-{}", launch);
  };
  for (std::size_t i = 0; i < launches.size(); ++i)
    keep_compiled_objects(launches[i], objects_of(i));
  const std::vector<os::Finished> links = host.run_together(launches);
  check_it_is_the_same(links.front());
  if (use_compiled_objects(link_, objects_of(links.back().failure ? 0 : links.size() - 1)))
    check_success(host.run(launch_with(options, output)));
  if (const auto linked = formats::Elf::open(output))
    shape_ = shape_of(*linked, formats::read_link_map(read_file(map)));
  fs::remove(output);
  fs::remove(folder_ / "split");
}

// Debug information is most of a link's work.
os::Launch Relinker::launch_with(std::vector<std::string> options, const fs::path& output) const {
  os::Launch launch{.arguments = link_.arguments,
                    .directory = fs::is_directory(link_.directory) ? link_.directory : folder_,
                    .environment = link_.variables,
                    .timeout = timeout_};
  launch.environment.insert(environment_.begin(), environment_.end());
  options.insert(options.end(), {link_.is_of_go() ? "-w" : "--strip-debug", "-o", output});
  // Go's linker takes its options before the main package.
  launch.arguments.insert(launch.arguments.end() - (link_.is_of_go() ? 1 : 0), options.begin(),
                          options.end());
  fs::remove(output);
  return launch;
}

os::Launch Relinker::launch(const std::string& script, std::uint64_t seed,
                            const fs::path& output) const {
  if (link_.is_of_go())
    return launch_with({fmt::format("-randlayout={}", seed >> 1U | 1U)}, output);
  const fs::path file = folder_ / "layout.ld";
  std::ofstream(file) << script;
  return launch_with({"-T", file}, output);
}

void Relinker::check_success(const os::Finished& finished) const {
  if (!finished.failure) return;
  const std::string& errors = finished.first_errors;
  if (errors.find("not defined: -randlayout") != std::string::npos)
    refuse("Go's linker can shuffle code only from version 1.23 on");
  refuse(fmt::format("the linker {} on {}: {:.300}", *finished.failure, name_,
                     masked_output(clean_line(first_line(errors)))));
}

void Relinker::check(const os::Finished& finished, const fs::path& output) const {
  check_success(finished);
  const auto relinked = formats::Elf::open(output);
  if (!relinked || !(link_.is_of_go() || has_moved(*relinked, shape_)))
    refuse("the linker did not move the code of " + name_);
}

}  // namespace perfgate::workload
