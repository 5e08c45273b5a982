#include <memory>

#include "engine/analysis/char_filters/char_filters.hpp"
#include "engine/analysis/characters.hpp"
#include "engine/analysis/rewrite_rules.hpp"
#include "engine/analysis/text_editor.hpp"
#include "engine/base/error.hpp"

namespace troupe {

char_filter mapping_filter(const std::vector<std::string>& lines) {
  constexpr std::size_t max_match_bytes = 1024;
  const auto rules = std::make_shared<rewrite_rules>();
  for (const std::string& line : lines) {
    if (is_comment_among_rules(line))
      continue;
    const rule_sides sides = split_rule(line);
    const std::string from = unescaped(sides.left);
    if (from.size() > max_match_bytes)
      throw error{errors::illegal_argument, "a mapping rule may match at most [{}] bytes",
                  max_match_bytes};
    if (!rules->add(from, unescaped(sides.right)))
      throw error{errors::illegal_argument, "match \"{}\" was already added", from};
  }
  return {{.growth = rules->growth(), .normalizes = true}, [rules](text_editor& editor) {
            rules->find_all(editor.text(),
                            [&](std::size_t start, std::size_t end, std::string_view replacement) {
                              editor.replace(start, end, replacement);
                            });
          }};
}

char_filter make_mapping_filter(const stage_definition& definition) {
  const auto lines = definition.words("mappings");
  if (!lines)
    throw error{errors::illegal_argument,
                "mapping requires either `mappings` or `mappings_path` to be configured"};
  return mapping_filter(*lines);
}

}  // namespace troupe
