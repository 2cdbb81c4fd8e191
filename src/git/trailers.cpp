#include "git/trailers.hpp"

#include "git/libgit2.hpp"
#include "util/text.hpp"

namespace perfgate::git {

std::vector<std::string> trailer_values(const std::string& message, std::string_view key) {
  start_library();
  std::string text = message;
  std::erase(text, '\r');  // Messages written in a browser have CRLF.
  git_message_trailer_array trailers{};
  const Owned<git_message_trailer_array, git_message_trailer_array_free> disposal(&trailers);
  check(git_message_trailers(&trailers, text.c_str()), "read a commit's trailers");
  std::vector<std::string> values;
  for (std::size_t i = 0; i < trailers.count; ++i) {
    const auto& [name, value] = trailers.trailers[i];
    if (lower_case(name) == lower_case(key)) values.emplace_back(trim(value));
  }
  return values;
}

}  // namespace perfgate::git
