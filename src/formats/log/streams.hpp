#pragma once

#include <string>
#include <string_view>
#include <vector>

// Turns a saved log back into what each program printed.
namespace perfgate::formats {

// Stands for a line that is another stream's, or has been read. Plain text has no carriage return.
inline constexpr std::string_view taken_line = "\r";

// Stands for a NUL, which a log line may hold.
inline constexpr char in_place_of_nul = '\x1a';

// What one program printed. Each line keeps its place, so that a message can give its number.
struct Stream {
  std::string text;
  std::size_t lines_before = 0;
  std::size_t last_line = std::string::npos;
};

// Without colour codes or a byte-order mark, and with every line ending in LF.
std::string plain_text(std::string_view text);

// Of a plain text. The first has all lines that belong to no other. Throws Error, for the document
// `name`, past the limit of size or if events are cut off.
std::vector<Stream> streams_of(std::string text, const std::string& name);

struct LogLine {
  std::string stream;
  std::string text;  // With its newline.
};

// In natural order of their names. `lines` follow on from those of the document before them.
std::vector<Stream> gather_streams(const std::vector<LogLine>& lines, std::size_t lines_before,
                                   const std::string& name);

// Each line without the prefix that a CI system, ctest or the like gave it. Empty if none has one.
std::vector<LogLine> without_prefixes(std::string_view text);

// What each package printed under `go test -json`. Empty if there are no such events.
std::vector<LogLine> unwrap_go_events(const Stream& stream, const std::string& name);

// Calls `visit` with each line, with its newline.
template <class Visit>
void each_whole_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

}  // namespace perfgate::formats
