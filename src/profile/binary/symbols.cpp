#include "profile/binary/symbols.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <tuple>

namespace rafter::profile {
namespace {

// Of several names for one address, `memcpy` says more than `__GI___memcpy`.
auto preference(const Symbol& symbol) {
  return std::tuple(symbol.range.begin, symbol.range.size() == 0, symbol.name.find_first_not_of('_'),
                    symbol.name.size(), symbol.name);
}

std::string_view without_parameters(std::string_view name) {
  const size_t close = name.rfind(')');
  if (close == std::string_view::npos || name.find("::", close) != std::string_view::npos) return name;
  int depth = 0;
  for (size_t i = close + 1; i-- > 0;) {
    depth += (name[i] == ')') - (name[i] == '(');
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

// Only instances of templates carry one.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  int depth = 0;
  size_t start = 0;
  for (size_t i = 0; i < name.size() && !(depth == 0 && name.substr(i).starts_with("operator")); ++i) {
    depth += (name[i] == '<' || name[i] == '(') - (name[i] == '>' || name[i] == ')');
    if (depth == 0 && name[i] == ' ' && !name.substr(i).starts_with(" const::")) start = i + 1;
  }
  return name.substr(start);
}

}  // namespace

template <class Visit>
void Symbols::for_each_symbol(Visit visit) const {
  for (const ElfImage* file : {&image_, debug_file_}) {
    if (!file) continue;
    for_each_section(file->elf(), [&](Elf_Scn* section, const GElf_Shdr& header, std::string_view) {
      if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(data, i, &symbol); ++i) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        // A local name without a type is a label inside some function, or data.
        const bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC ||
                             (type == STT_NOTYPE && GELF_ST_BIND(symbol.st_info) != STB_LOCAL);
        if (!is_code || symbol.st_shndx == SHN_UNDEF) continue;
        if (!find_containing(image_.code_sections(), symbol.st_value, &CodeSection::range)) continue;
        const char* name = elf_strptr(file->elf(), header.sh_link, symbol.st_name);
        if (name && *name) visit(Symbol{{symbol.st_value, symbol.st_value + symbol.st_size}, name});
      }
    });
  }
}

Symbols::Symbols(const ElfImage& image, const ElfImage* debug_file) : image_(image), debug_file_(debug_file) {
  for_each_symbol([&](const Symbol& symbol) { symbols_.push_back(symbol); });
  std::ranges::sort(symbols_, [](const Symbol& a, const Symbol& b) {
    return a.range.begin != b.range.begin ? a.range.begin < b.range.begin : preference(a) < preference(b);
  });
  const auto aliases =
      std::ranges::unique(symbols_, {}, [](const Symbol& symbol) { return symbol.range.begin; });
  symbols_.erase(aliases.begin(), aliases.end());
}

std::span<const Symbol> Symbols::starting_in(AddressRange range) const {
  const auto start = [](const Symbol& symbol) { return symbol.range.begin; };
  return {std::ranges::lower_bound(symbols_, range.begin, {}, start),
          std::ranges::lower_bound(symbols_, range.end, {}, start)};
}

std::string_view Symbols::name_at(uint64_t address) const {
  const auto found = starting_in({address, address + 1});
  return found.empty() ? std::string_view{} : found.front().name;
}

std::optional<uint64_t> Symbols::address_of(std::string_view name) const {
  std::optional<uint64_t> address;
  for_each_symbol([&](const Symbol& symbol) {
    if (symbol.name == name) address = symbol.range.begin;
  });
  return address;
}

std::string readable_name(std::string_view symbol) {
  // Drops ".constprop.0", "._omp_fn.1", ".cold" and "@GLIBC_2.29".
  std::string plain(symbol.starts_with('.') ? symbol : symbol.substr(0, symbol.find_first_of(".@")));
  if (const size_t mark = plain.find("_MOD_"); plain.starts_with("__") && mark != std::string::npos) {
    return plain.substr(2, mark - 2) + "::" + plain.substr(mark + 5);  // a procedure of a Fortran module
  }
  if (!plain.starts_with("_Z")) return plain;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return plain;
  const std::string_view name = without_return_type(without_parameters(demangled.get()));
  constexpr size_t rust_hash_length = 19;  // "::h" and 16 digits
  return std::string(name.size() > rust_hash_length && plain.ends_with('E') &&
                             name.rfind("::h") == name.size() - rust_hash_length
                         ? name.substr(0, name.size() - rust_hash_length)
                         : name);
}

}  // namespace rafter::profile
