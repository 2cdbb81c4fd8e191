#include "formats/link_map.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::formats {

LinkMap read_link_map(const std::string& text) {
  // GNU ld breaks the line after a long name.
  static const ByteRegex of_gnu(R"(\n (\.text\S*)\s+0x([0-9a-f]+) +0x([0-9a-f]+) ([^\n]+))");
  static const ByteRegex of_lld(
      R"(\n *([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ +([^\n]+):\((\.text[^\s)]*)\))");
  static const ByteRegex member(R"((.+)\(([^(]+)\))");

  LinkMap map{.is_of_lld = trim(first_line(text)).starts_with("VMA")};
  re2::StringPiece rest(text);
  InputSection next;
  std::string source;
  while (map.is_of_lld ? RE2::FindAndConsume(&rest, of_lld, RE2::Hex(&next.address),
                                             RE2::Hex(&next.size), &source, &next.name)
                       : RE2::FindAndConsume(&rest, of_gnu, &next.name, RE2::Hex(&next.address),
                                             RE2::Hex(&next.size), &source)) {
    if (!RE2::FullMatch(source, member, &next.archive, &next.file)) {
      next.archive.clear();
      next.file = source;
    }
    if (next.size > 0) map.code.push_back(next);
  }
  return map;
}

}  // namespace perfgate::formats
