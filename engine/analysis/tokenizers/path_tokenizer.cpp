#include <vector>

#include "engine/analysis/token_edits.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"

namespace troupe {
namespace {

/// Makes a token of each path that leads to the whole, or with `is_reversed` of each that ends it.
/// All are stacked on one position.
struct path_splitter {
  /// A place between two levels.
  struct cut {
    std::size_t in_text;
    std::size_t in_bytes;
  };

  void operator()(std::string_view text, token_list& out) const {
    const std::vector<cut> cuts = cut_levels(text, out.bytes);
    if (text.empty() || cuts.size() <= skip + 1)
      return;
    const std::size_t levels = cuts.size() - 1 - skip;
    std::size_t total_size = 0;
    for (std::size_t level = 0; level < levels; ++level) {
      const cut start = cuts[is_reversed ? level : skip];
      const cut end = cuts[is_reversed ? levels : skip + level + 1];
      out.position_count = 0;
      out.add(start.in_text, end.in_text, token_type::word);
      out.tokens.back().term_offset = static_cast<std::uint32_t>(start.in_bytes);
      out.tokens.back().term_size = static_cast<std::uint32_t>(end.in_bytes - start.in_bytes);
      require_room_for_bytes(out, total_size += out.tokens.back().term_size);
    }
  }

  /// Writes the text with its delimiters replaced. A delimiter begins a level, or if reversed ends
  /// one.
  [[nodiscard]] std::vector<cut> cut_levels(std::string_view text, std::string& bytes) const {
    std::vector<cut> cuts{{0, 0}};
    bytes.clear();
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = text.find(delimiter, copied)) != std::string_view::npos;) {
      bytes.append(text, copied, at - copied);
      const cut before{at, bytes.size()};
      bytes += replacement;
      copied = at + delimiter.size();
      const cut place = is_reversed ? cut{copied, bytes.size()} : before;
      if (place.in_text > 0 && place.in_text < text.size())
        cuts.push_back(place);
    }
    cuts.push_back({text.size(), bytes.append(text, copied).size()});
    return cuts;
  }

  std::string delimiter;
  std::string replacement;
  std::size_t skip;
  bool is_reversed;
};

}  // namespace

tokenizer make_path_tokenizer(const stage_definition& definition) {
  const std::string delimiter = definition.character("delimiter", "/");
  return {{.growth = unbounded, .weight = 2},
          unbounded,
          path_splitter{delimiter, definition.character("replacement", delimiter),
                        definition.count("skip", 0), definition.options.boolean("reverse", false)}};
}

}  // namespace troupe
