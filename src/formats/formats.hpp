#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/results.hpp"

namespace perfgate::formats {

// Stands for whichever format the content shows.
inline constexpr std::string_view any_format = "auto";

// The text to read, and what to call it in a message.
struct Document {
  std::string_view text;
  std::string name;
  std::vector<int> good_statuses{0};  // Of the commands that a harness timed.
};

// What looks like a result, and was not read.
struct LookAlike {
  Problem problem;
  // Set if it is another rendering of what this format holds, and so no loss where that was read.
  std::string restates;
  std::string name;  // Of its benchmark, or the end of that, if such a rendering gives it.
};

// The document has no result in the wanted format.
class NoResults : public Error {
 public:
  enum class Holds { other_text, a_run_of_nothing, look_alikes };

  NoResults(Problem problem, Holds what, std::vector<LookAlike> all = {})
      : Error(std::move(problem)), holds(what), look_alikes(std::move(all)) {}

  Holds holds;
  std::vector<LookAlike> look_alikes;  // If there are none, the problem itself stands for them.
};

std::vector<std::string> format_names();

// Throws Error, with the nearest name, unless there is such a format.
void check_format_name(const std::string& format);

// What a format asks of the launches that write it.
struct Habits {
  const char* folder_variable = nullptr;  // Tells the program of a folder for its output.
  bool counts_instructions = false;
  bool times_one_iteration = false;  // Of those that the command was told to make.
};
Habits habits_of(std::string_view format);

// An empty `format` is any_format. The results name at least one benchmark that ran, failed or was
// skipped. Throws Error with the document's name and the line. A bad line or entry among good ones
// is only left unread, as are the results of any format but the one that is named.
Results read(const std::string& format, const Document& document);

}  // namespace perfgate::formats
