#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/error.hpp"

// The secrets that this process knows of, and their masking. Results are read from what a program
// really printed, and are masked only on their way out, so that masking cannot change a verdict.
namespace perfgate {

// Names more variables to mask in output, with spaces between. A Slurm job inherits it.
inline constexpr const char* list_of_secret_names = "PERFGATE_SECRET_NAMES";

// A value that may well be public is left in names, by which reports and histories know results.
enum class Masking { in_output, everywhere };

// From now on `value` is masked, unless it is a file's path or a setting such as "true". A weak
// one, such as "postgres", is masked only in output: it may be one of perfgate's own words.
void add_secret(const std::string& variable, const std::string& value, Masking masking);
// Adds the login of each URL, and each variable whose name says that it is secret or is listed.
void add_secrets_in(const std::map<std::string, std::string>& environment, Masking masking);

// For any text, names included. A secret becomes %VARIABLE.1a2b%, with a 16-bit checksum. That
// keeps two names apart, and means nothing in a glob or a shell. Mask text before cutting it.
std::string masked(std::string text);
// Whether one of the two is the other with its secrets masked.
bool differ_only_by_masks(const std::string& one, const std::string& two);

// For a program's own words, which may have been cut or wrapped. *** stands for each secret, for
// any 12 bytes in a row of one, and for a shorter part of one at either end of the text.
std::string masked_output(std::string_view output);
// For a problem that quotes them.
Problem masked_output(const Problem& problem);

// Masks a stream, whose chunks may end in the middle of a secret.
class OutputMask {
 public:
  // The lines that `chunk` completes. A very long line comes in parts.
  std::string add(std::string_view chunk);
  // What is left of the last line.
  std::string finish();

 private:
  std::string line_;
};

}  // namespace perfgate
