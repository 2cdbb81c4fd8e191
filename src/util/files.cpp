#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>
#include <utility>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

Error cannot_write(const fs::path& path, const std::string& reason) {
  return {fmt::format("cannot write {}: {}", quote(path), reason),
          "name a file in a folder that you can write to, on a disk with free space"};
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path == "/dev/stdout" || path == "/dev/stderr";
}

void make_writable(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(folder, ignored))) return;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) make_writable(entry.path());
}

void check_publishable(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename()) {
    throw cannot_write(path, "it is a folder");
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(path), error).parent_path();
  if (!error) fs::create_directories(folder, error);
  if (error) throw cannot_write(path, error.message());
  if (access(folder.c_str(), W_OK) != 0) throw cannot_write(path, system_error_text());
}

}  // namespace

Descriptor::Descriptor(Descriptor&& from) noexcept : number_(std::exchange(from.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& from) noexcept {
  std::swap(number_, from.number_);
  return *this;
}

Descriptor::~Descriptor() {
  const int pending = errno;
  if (number_ >= 0) close(number_);
  errno = pending;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (fs::temp_directory_path() / "perfgate-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw cannot_write(name, system_error_text());
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  try {
    remove_tree(path_);
  } catch (const std::exception&) {
    // What is left under $TMPDIR does no harm.
  }
}

std::string system_error_text() {
  return std::generic_category().message(errno);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const auto unreadable = [&] {
    return Error(fmt::format("cannot read {}: {}", quote(path), system_error_text()),
                 "check the path and its permissions");
  };
  const auto too_large = [&] {
    return Error(
        fmt::format("{} is larger than the limit of {} MiB", quote(path), max_bytes / mebibyte),
        "check that it is the right file, or split it");
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw unreadable();
  if (static_cast<std::size_t>(status.st_size) > max_bytes) throw too_large();

  std::string content;
  content.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 1 << 16> chunk;
  while (const ssize_t got = read(file.get(), chunk.data(), chunk.size())) {
    if (got < 0) throw unreadable();
    content.append(chunk.data(), static_cast<std::size_t>(got));
    if (content.size() > max_bytes) throw too_large();
  }
  return content;
}

void withdraw_file(const fs::path& path) {
  if (is_stream(path)) return;
  check_publishable(path);
  std::error_code error;
  fs::remove(fs::weakly_canonical(fs::absolute(path)), error);
  if (error) throw cannot_write(path, error.message());
}

void publish_file(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), content)) throw cannot_write(path, system_error_text());
    return;
  }
  check_publishable(path);
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::path draft = target.parent_path() / fmt::format(".perfgate-{}.part", getpid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), content) || rename(draft.c_str(), target.c_str()) != 0) {
    const std::string reason = system_error_text();
    unlink(draft.c_str());
    throw cannot_write(path, reason);
  }
}

std::vector<fs::path> visible_items(const fs::path& folder) {
  std::vector<fs::path> items;
  for (const auto& item : fs::directory_iterator(folder)) {
    if (!item.path().filename().string().starts_with('.')) items.push_back(item.path());
  }
  std::sort(items.begin(), items.end(), [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return items;
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  make_writable(path);
  fs::remove_all(path);
}

std::string text_of(const fs::path& file) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  if (missing || size > 4 * mebibyte) return {};
  std::string text(size, '\0');
  std::ifstream(file).read(text.data(), static_cast<std::streamsize>(size));
  return contains(text, '\0') ? "" : text;
}

std::string size_and_date_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool same_bytes(const fs::path& one, const fs::path& two) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(two, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  std::error_code odd;
  return first && second && fs::file_size(one, odd) == fs::file_size(two, odd) && !odd &&
         std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

bool is_program(const fs::path& path) {
  std::error_code missing;
  const auto status = fs::status(path, missing);
  return fs::is_regular_file(status) &&
         (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
}

fs::path nearest_folder_with(const std::vector<const char*>& names, const fs::path& top,
                             const fs::path& file) {
  fs::path folder = file.parent_path();
  const auto is_there = [&](const char* name) { return fs::exists(top / folder / name); };
  while (!folder.empty() && std::ranges::none_of(names, is_there)) folder = folder.parent_path();
  return folder;
}

Library library_kind(const fs::path& path) {
  if (path.extension() == ".so" || contains(path.filename().string(), ".so."))
    return Library::shared;
  return path.extension() == ".a" || path.extension() == ".rlib" ? Library::archive : Library::none;
}

bool same_file(const fs::path& one, const fs::path& two) {
  if (one.empty() || two.empty()) return false;
  std::error_code error;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(one) == resolved(two) && !error && !fs::is_other(one, error);
}

std::optional<fs::path> path_within(const fs::path& path, const fs::path& folder) {
  fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative;
}

}  // namespace perfgate
