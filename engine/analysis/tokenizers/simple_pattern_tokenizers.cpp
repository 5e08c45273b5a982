#include <memory>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/automaton.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

/// Calls `use(start, end)` for each longest match that is not empty, from left to right.
template <class Use>
void find_matches(const automaton& pattern, std::string_view text, Use use) {
  // A pattern such as `a*b` reads far ahead from every `a`.
  const std::size_t max_steps = 100 * text.size() + 100'000'000;
  std::size_t steps = 0;
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start;
    std::size_t at = start;
    for (automaton::state state = pattern.start(); at < text.size() && state != automaton::dead;) {
      state = pattern.step(state, text[at++]);
      end = pattern.is_accepting(state) ? at : end;
    }
    steps += at - start;
    if (steps > max_steps)
      throw error{errors::illegal_argument,
                  "the tokenizer's pattern takes more than the limit of [{}] steps", max_steps};
    if (end > start)
      use(start, end);
    start = end > start ? end : character_after(text, start);
  }
}

std::shared_ptr<const automaton> pattern_of(const stage_definition& definition) {
  return std::make_shared<const automaton>(
      automaton::from_regexp(definition.options.text("pattern")));
}

}  // namespace

tokenizer make_simple_pattern_tokenizer(const stage_definition& definition) {
  return {{.growth = unbounded},
          unbounded,
          [pattern = pattern_of(definition)](std::string_view text, token_list& out) {
            find_matches(*pattern, text, [&](std::size_t start, std::size_t end) {
              out.add(start, end, token_type::word);
            });
          }};
}

tokenizer make_simple_split_tokenizer(const stage_definition& definition) {
  return {{.growth = unbounded},
          unbounded,
          [pattern = pattern_of(definition)](std::string_view text, token_list& out) {
            std::size_t rest = 0;
            const auto split_at = [&](std::size_t start, std::size_t end) {
              if (rest < start)
                out.add(rest, start, token_type::word);
              rest = end;
            };
            find_matches(*pattern, text, split_at);
            split_at(text.size(), text.size());
          }};
}

}  // namespace troupe
