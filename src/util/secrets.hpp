#pragma once

#include <map>
#include <string>
#include <string_view>

// The secrets that this process knows of, and their masking. printable() masks all text that is
// shown or reported. Results are read from what a program really printed, so that masking cannot
// change a verdict.
namespace perfgate {

// A variable that names further secret ones, with spaces between. A Slurm job inherits it.
inline constexpr const char* list_of_secret_names = "PERFGATE_SECRET_NAMES";

// From now on, the password in each URL is masked, and so is the value of each variable that is
// listed, or whose name says that it is secret. A file's path or a setting such as "true" is not.
void add_secrets_in(const std::map<std::string, std::string>& environment);

// With *** for each secret, and for any 12 bytes in a row of one. A secret that could turn up by
// chance, such as "postgres", is left: it may be a benchmark's name or one of perfgate's words.
std::string masked(std::string text);

// For a program's own words. Those secrets are masked too, and so is a part of one at either end,
// where the text may have been cut.
std::string masked_output(std::string text);

// Masks a stream, whose chunks may end in the middle of a secret.
class OutputMask {
 public:
  // The lines that `chunk` completes.
  std::string add(std::string_view chunk);
  // What is left of the last line.
  std::string finish();

 private:
  std::string line_;
};

}  // namespace perfgate
