#include "formats/link_map.hpp"

#include <re2/re2.h>

#include "util/text.hpp"

namespace perfgate::formats {

LinkMap read_link_map(const std::string& text) {
  // GNU ld breaks the line after a long name.
  static const RE2 of_gnu(R"(\n (\.text\S*)\s+0x([0-9a-f]+) +0x([0-9a-f]+) ([^\n]+))", RE2::Latin1);
  static const RE2 of_lld(
      R"(\n *([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ +([^\n]+):\((\.text[^\s)]*)\))", RE2::Latin1);
  static const RE2 member(R"((.+)\(([^(]+)\))", RE2::Latin1);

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
