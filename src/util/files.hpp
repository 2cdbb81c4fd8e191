#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfgate {

namespace fs = std::filesystem;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// The largest results file or saved report that perfgate reads.
inline constexpr std::size_t max_input_bytes = 256 * mebibyte;

// Owns a file descriptor; negative is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& from) noexcept;
  Descriptor& operator=(Descriptor&& from) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A new folder under $TMPDIR, removed with all that is in it when this ends.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// The text for the present errno.
std::string system_error_text();

// False, with errno set, unless every byte was written.
bool write_all(int descriptor, std::string_view bytes);

// Throws Error if the file cannot be read or is larger than `max_bytes`.
std::string read_file(const fs::path& path, std::size_t max_bytes = max_input_bytes);

// The text of a script or of settings. Empty if the file is large, binary or missing.
std::string text_of(const fs::path& file);

// Empty unless it leads to a regular file.
std::string size_and_date_of(const fs::path& file);

// False if either cannot be read.
bool same_bytes(const fs::path& one, const fs::path& two);

// Removes what an earlier run published there. It also creates the file's folder, and throws the
// Error that publish_file would meet.
void withdraw_file(const fs::path& path);

// Readers see the old file or the whole new one. Devices and pipes are written to directly.
void publish_file(const fs::path& path, std::string_view content);

// What is in a folder and not hidden, in natural order: run2 before run10.
std::vector<fs::path> visible_items(const fs::path& folder);

// Also removes what a build made read-only. Never follows links.
void remove_tree(const fs::path& path);

// A regular file that its owner may run, or a link to one.
bool is_program(const fs::path& path);

// The nearest folder, from the file's own upward, that has one of `names`. It and `file` are from
// `top`, so it is empty for `top` itself, and where there is none.
fs::path nearest_folder_with(const std::vector<const char*>& names, const fs::path& top,
                             const fs::path& file);

enum class Library { none, shared, archive };

// By its name, such as libz.so.1 or libz.a.
Library library_kind(const fs::path& path);

// Whether writing the one would change the other. Devices and pipes never do.
bool same_file(const fs::path& one, const fs::path& two);

// `path` relative to `folder` if it is that folder or lies in it, by spelling alone.
std::optional<fs::path> path_within(const fs::path& path, const fs::path& folder);

}  // namespace perfgate
