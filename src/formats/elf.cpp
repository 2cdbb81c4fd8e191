#include "formats/elf.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <tuple>

#include "util/regex.hpp"

namespace perfgate::formats {
namespace {

template <class Record>
std::vector<Record> records_in(const std::string& bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

std::string name_at(const std::string& table, std::size_t offset) {
  return offset < table.size() ? table.c_str() + offset : "";
}

bool is_for_debuggers(const Elf::Section& section) {
  static const RE2 build_id(R"(\.note\.(gnu\.build-id|go\.buildid))");
  static const ByteRegex unloaded(
      R"(\.(z?debug|gdb_index|gnu_debug|gnu\.build\.attributes|stab|rela\.).*|)"
      R"(\.(symtab|strtab|shstrtab|comment))");
  return RE2::FullMatch(section.name, (section.flags & SHF_ALLOC) != 0 ? build_id : unloaded);
}

}  // namespace

std::optional<Elf> Elf::open(const fs::path& file) {
  Elf elf(file);
  std::error_code missing;
  elf.file_size_ = fs::file_size(file, missing);
  const std::string start = missing ? "" : elf.bytes(0, sizeof(Elf64_Ehdr));
  if (!start.starts_with(ELFMAG) || start[EI_CLASS] != ELFCLASS64 || start[EI_DATA] != ELFDATA2LSB)
    return std::nullopt;
  const Elf64_Ehdr header = records_in<Elf64_Ehdr>(start).front();
  const std::uint64_t table_size = header.e_shnum * sizeof(Elf64_Shdr);
  const auto table = records_in<Elf64_Shdr>(elf.bytes(header.e_shoff, table_size));
  if ((header.e_type != ET_EXEC && header.e_type != ET_DYN) || header.e_shstrndx >= table.size())
    return std::nullopt;

  elf.heading_ = fmt::format("{} {} {}\n", header.e_type, header.e_machine, header.e_entry);
  elf.end_ = header.e_shoff + table_size;
  for (const Elf64_Phdr& segment :
       records_in<Elf64_Phdr>(elf.bytes(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)))) {
    if (segment.p_type == PT_GNU_STACK)
      elf.heading_ += fmt::format("stack {} {}\n", segment.p_flags, segment.p_memsz);
    if (segment.p_type == PT_LOAD)
      elf.heading_ += fmt::format("load {} {}\n", segment.p_flags, segment.p_align);
    if (segment.p_type == PT_GNU_RELRO) elf.heading_ += "relro\n";
  }
  const Elf64_Shdr& name_table = table[header.e_shstrndx];
  const std::string names = elf.bytes(name_table.sh_offset, name_table.sh_size);
  for (const Elf64_Shdr& each : table) {
    elf.sections_.push_back({name_at(names, each.sh_name), each.sh_type, each.sh_flags,
                             each.sh_addr, each.sh_offset, each.sh_size, each.sh_addralign});
    if (each.sh_type != SHT_NOBITS) elf.end_ = std::max(elf.end_, each.sh_offset + each.sh_size);
  }
  if (elf.end_ > elf.file_size_) return std::nullopt;
  return elf;
}

std::string Elf::bytes(std::uint64_t offset, std::uint64_t size) const {
  if (offset > file_size_ || size > file_size_ - offset) return {};
  std::string text(size, '\0');
  std::ifstream in(file_, std::ios::binary);
  in.seekg(static_cast<std::streamoff>(offset))
      .read(text.data(), static_cast<std::streamsize>(size));
  return in ? text : "";
}

std::string Elf::content(const Section* section) const {
  if (section == nullptr || section->type == SHT_NOBITS) return {};
  return bytes(section->offset, section->size);
}

const Elf::Section* Elf::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::vector<Elf::Function> Elf::functions() const {
  const std::string names = content(section(".strtab"));
  std::vector<Function> all;
  for (const Elf64_Sym& symbol : records_in<Elf64_Sym>(content(section(".symtab")))) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
      all.push_back({name_at(names, symbol.st_name), symbol.st_value, symbol.st_size});
  }
  std::ranges::sort(all, {},
                    [](const Function& each) { return std::tie(each.address, each.name); });
  return all;
}

std::string Elf::interpreter() const {
  return name_at(content(section(".interp")), 0);
}

std::string Elf::image() const {
  std::string image = heading_;
  for (const Section& each : sections_) {
    if (is_for_debuggers(each)) continue;
    image += fmt::format("{} {} {} {}\n", each.name, each.flags, each.address, each.size);
    image += content(&each);
  }
  return image + bytes(end_, file_size_ - end_);
}

std::optional<std::uint64_t> Elf::address_at(std::uint64_t offset) const {
  for (const Section& each : sections_) {
    if ((each.flags & SHF_EXECINSTR) != 0 && offset >= each.offset &&
        offset - each.offset < each.size)
      return each.address + offset - each.offset;
  }
  return std::nullopt;
}

}  // namespace perfgate::formats
