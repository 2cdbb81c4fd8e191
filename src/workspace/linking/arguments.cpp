#include "workspace/linking/arguments.hpp"

#include <cctype>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

bool is_a_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

// Either kind of quote holds a word together, and a backslash protects any character.
std::vector<std::string> response_words(const std::string& text) {
  std::vector<std::string> words(1);
  char open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char next = text[i];
    if (next == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (open != 0 ? next == open : next == '"' || next == '\'') {
      open = open != 0 ? '\0' : next;
    } else if (open == 0 && std::isspace(static_cast<unsigned char>(next)) != 0) {
      words.emplace_back();
    } else {
      words.back() += next;
    }
  }
  std::erase(words, "");
  return words;
}

// Where the file's name starts in "FILE" or "--option=FILE".
std::size_t start_of_file(const std::string& argument) {
  return argument.starts_with('-') ? argument.find('=') + 1 : 0;
}

fs::path find_library(const std::string& name, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    for (const char* const kind : {".so", ".a"}) {
      fs::path file = folder / (name.starts_with(':') ? name.substr(1) : "lib" + name + kind);
      if (is_a_file(file)) return file;
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> with_response_files_read(const std::vector<std::string>& arguments,
                                                  const fs::path& directory) {
  std::vector<std::string> all;
  for (const std::string& argument : arguments) {
    if (argument.starts_with('@') && is_a_file(directory / argument.substr(1))) {
      append(all, response_words(read_file(directory / argument.substr(1))));
    } else {
      all.push_back(argument);
    }
  }
  return all;
}

std::optional<std::string> take_option(std::vector<std::string>& arguments,
                                       const std::vector<std::string>& names) {
  std::optional<std::string> value;
  for (auto word = arguments.begin() + 1; word != arguments.end();) {
    const std::size_t sign = word->find('=');
    const bool has_value = sign != std::string::npos;
    if (!contains(names, word->substr(0, sign)) || (!has_value && word + 1 == arguments.end())) {
      ++word;
      continue;
    }
    value = has_value ? word->substr(sign + 1) : word[1];
    word = arguments.erase(word, word + (has_value ? 1 : 2));
  }
  return value;
}

std::map<std::size_t, fs::path> input_files(const std::vector<std::string>& arguments,
                                            const fs::path& directory) {
  std::vector<fs::path> folders;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i - 1] == "-L") folders.push_back(directory / arguments[i]);
    if (arguments[i].starts_with("-L") && arguments[i].size() > 2)
      folders.push_back(directory / arguments[i].substr(2));
  }
  std::map<std::size_t, fs::path> files;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::string& before = arguments[i - 1];
    const bool is_a_name =
        contains(argument, "-soname=") || before.ends_with("-soname") || before == "-h";
    const fs::path file = argument.starts_with("-l")
                              ? find_library(argument.substr(2), folders)
                              : directory / argument.substr(start_of_file(argument));
    if (!is_a_name && is_a_file(file)) files[i] = file;
  }
  return files;
}

void replace_input(std::string& argument, const fs::path& file) {
  argument.replace(start_of_file(argument), argument.size(), file.string());
}

}  // namespace perfgate::workspace
