#include "engine/analysis/stages.hpp"

#include <algorithm>

#include "engine/analysis/text_editor.hpp"

namespace troupe {

token_filter token_filter::single_form() const {
  return {.traits = traits, .apply = apply_singly ? apply_singly : apply, .name = name};
}

void analyzer_chain::tokenize(std::string_view text, token_list& out,
                              const std::function<void(std::string_view)>& watch) const {
  out.tokens.clear();
  out.position_count = 0;
  out.has_overlapping_grams = false;
  out.original = text;
  std::string edited;
  std::vector<offset_map> maps;
  for (const char_filter& stage : char_filters) {
    text_editor editor{text, out.original.size(), maps.emplace_back()};
    stage.apply(editor);
    edited = editor.finish();
    text = edited;
    if (watch)
      watch(text);
  }
  out.bytes = text;
  splitter.split(text, out);
  for (std::size_t stage = maps.size(); stage-- > 0;) {
    for (token& each : out.tokens) {
      each.start = maps[stage].original(each.start);
      each.end = std::max(each.start, maps[stage].original(each.end));
    }
  }
}

}  // namespace troupe
