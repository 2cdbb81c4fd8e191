#include "workload/tools/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/elf.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workload {
namespace {

using formats::CodePlace;

class OwnFiles {
 public:
  explicit OwnFiles(const workspace::Site& site)
      : site_(site), top_(site.tree.empty() ? site.folder : site.tree) {}

  // Empty for a file that is not the project's.
  const std::string& path_of(const std::string& written) {
    const auto [known, is_new] = paths_.try_emplace(written);
    if (is_new) known->second = find(fs::path(written).lexically_normal());
    return known->second;
  }

 private:
  // A compiler's cache may leave the other side's folder in a path, and Go a module's name.
  [[nodiscard]] std::string find(const fs::path& file) const {
    std::error_code missing;
    if (const auto inside = path_within(file, top_)) return *inside;
    if (file.is_absolute() && !path_within(file, site_.entry.parent_path()) &&
        fs::exists(file, missing))
      return "";
    for (std::string rest = file.relative_path(); !rest.empty();
         rest.erase(0, std::min(rest.find('/'), rest.size() - 1) + 1)) {
      for (const fs::path& folder : {top_, site_.folder}) {
        if (!rest.starts_with("..") && fs::is_regular_file(folder / rest, missing))
          return (folder / rest).lexically_relative(top_);
      }
    }
    return "";
  }

  const workspace::Site& site_;
  fs::path top_;
  std::map<std::string, std::string> paths_;
};

// addr2line prints each address, and then its line in each function that was inlined there.
void look_up_in(const std::string& object,
                std::map<std::uint64_t, std::optional<SourceLine>>& by_offset, OwnFiles& own,
                Runner& runner) {
  const auto elf = object.starts_with("/usr/") || object.starts_with("/lib")
                       ? std::nullopt
                       : formats::Elf::open(object);
  if (!elf) return;
  std::string addresses;
  for (const auto& [offset, line] : by_offset)
    addresses += fmt::format("{:#x}\n", elf->address_at(offset).value_or(0));
  os::Launch launch = runner.launch_of({{"addr2line", "--addresses", "--inlines", "-e", object}});
  publish_file(launch.input = runner.temporary_folder() / "perfgate-addresses", addresses);
  launch.environment["DEBUGINFOD_URLS"] = "";
  launch.timeout = 60;
  std::string output;
  launch.on_output = [&](os::Stream stream, std::string_view chunk) {
    if (stream == os::Stream::output) output += chunk;
  };
  if (!os::find_program(launch) || runner.host().run(launch).failure) return;

  static const ByteRegex form(R"((.+):([1-9]\d*)(?: \(discriminator \d+\))?)");
  auto next = by_offset.begin();
  std::optional<SourceLine>* found = nullptr;
  for (const std::string& text : split(output, '\n')) {
    SourceLine line;
    if (text.starts_with("0x") && next != by_offset.end()) {
      found = &(next++)->second;
    } else if (found != nullptr && !*found &&
               RE2::FullMatch(text, form, &line.first, &line.second) &&
               !own.path_of(line.first).empty()) {
      *found = {own.path_of(line.first), line.second};
    }
  }
}

}  // namespace

void keep_own_lines(Profile& profile, const Runner& runner) {
  OwnFiles own(runner.site());
  for (Region& region : profile.regions) {
    for (const auto& [line, cost] : std::exchange(region.lines, {})) {
      if (line.second > 0 && !own.path_of(line.first).empty())
        region.lines[{own.path_of(line.first), line.second}] += cost;
    }
  }
}

void look_up_lines(Profile& profile, const formats::SampledPlaces& places, std::size_t frames,
                   Runner& runner) {
  constexpr double least_share = 0.002;
  const auto first_of = [&](const std::vector<CodePlace>& stack) {
    return std::span(stack).first(std::min(frames, stack.size()));
  };
  std::vector<Region*> regions;
  std::map<std::string, std::map<std::uint64_t, std::optional<SourceLine>>> lines;  // By object.
  for (Region& region : profile.regions) {
    if (!region.lines.empty() || !places.contains(region.name) ||
        region.costs.front().exclusive < least_share * profile.counters.front().total)
      continue;
    regions.push_back(&region);
    for (const auto& [stack, cost] : places.at(region.name)) {
      for (const auto& [object, offset] : first_of(stack)) lines[object][offset];
    }
  }
  OwnFiles own(runner.site());
  for (auto& [object, by_offset] : lines) look_up_in(object, by_offset, own, runner);

  for (Region* const region : regions) {
    double sampled = 0;
    for (const auto& [stack, cost] : places.at(region->name)) {
      sampled += cost;
      for (const auto& [object, offset] : first_of(stack)) {
        const auto& line = lines[object][offset];
        if (!line) continue;
        region->lines[*line] += cost;
        break;
      }
    }
    for (auto& [line, cost] : region->lines) cost *= region->costs.front().exclusive / sampled;
  }
}

}  // namespace perfgate::workload
