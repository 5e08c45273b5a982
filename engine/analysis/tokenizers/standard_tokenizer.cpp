#include "engine/analysis/tokenizers/standard_tokenizer.hpp"

#include <absl/strings/ascii.h>

#include <bit>

#include "engine/analysis/byte_vector.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/analysis/tokenizers/word_automaton.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

constexpr std::size_t block_size = 64;

/// One bit for each byte of a block.
struct block_classes {
  std::uint64_t letters = 0;
  std::uint64_t digits = 0;
  std::uint64_t underscores = 0;
  /// Punctuation that stays in a word between two letters, or between two digits.
  std::uint64_t letter_joiners = 0;
  std::uint64_t digit_joiners = 0;
  std::uint64_t outside_ascii = 0;
};

block_classes classify(const char* block) {
  using namespace byte_vector;
  block_classes found;
  for (std::size_t lane = 0; lane < block_size; lane += size) {
    const vector text = load(block + lane);
    const mask joins_either = hn::Or(equal(text, '.'), equal(text, '\''));
    const mask joins_digits = hn::Or(equal(text, ','), equal(text, ';'));
    found.letters |= bits(between(hn::Or(text, splat(' ')), 'a', 'z')) << lane;
    found.digits |= bits(between(text, '0', '9')) << lane;
    found.underscores |= bits(equal(text, '_')) << lane;
    found.letter_joiners |= bits(hn::Or(joins_either, equal(text, ':'))) << lane;
    found.digit_joiners |= bits(hn::Or(joins_either, joins_digits)) << lane;
    found.outside_ascii |= bits(outside_ascii(text)) << lane;
  }
  return found;
}

/// The bytes of `block` that may belong to a token. In ASCII each run of them is exactly one token,
/// unless it has only underscores. Any neighbour of another character is given the benefit of
/// doubt.
std::uint64_t word_bytes(const block_classes& before, const block_classes& block,
                         const block_classes& after) noexcept {
  using member = std::uint64_t block_classes::*;
  const auto follows = [&](member kind) { return block.*kind << 1 | before.*kind >> 63; };
  const auto precedes = [&](member kind) { return block.*kind >> 1 | after.*kind << 63; };
  const auto amid = [&](member kind) { return follows(kind) & precedes(kind); };
  return block.letters | block.digits | block.underscores | block.outside_ascii |
         (block.letter_joiners & amid(&block_classes::letters)) |
         (block.digit_joiners & amid(&block_classes::digits)) |
         follows(&block_classes::outside_ascii) | precedes(&block_classes::outside_ascii);
}

/// Finds runs of word bytes a block at a time. A run in ASCII that begins with a letter is a token
/// as it stands; any other goes to `scan_words`.
class standard_splitter {
public:
  explicit standard_splitter(std::size_t max_length) noexcept : max_length_(max_length) {}

  void operator()(std::string_view text, token_list& out) const {
    out.bytes.append(2 * block_size + 1, '\0');
    const char* padded = out.bytes.data();
    block_classes before;
    block_classes block = classify(padded);
    open_run run;
    for (std::size_t base = 0; base <= text.size() + 1; base += block_size) {
      const block_classes after = classify(padded + base + block_size);
      add_runs(text, base, word_bytes(before, block, after), block.outside_ascii, run, out);
      before = block;
      block = after;
    }
    out.bytes.resize(text.size());
  }

private:
  /// The run that reaches the end of a block.
  struct open_run {
    bool exists = false;
    std::size_t start = 0;
    std::uint64_t outside_ascii = 0;
  };

  void add_runs(std::string_view text, std::size_t base, std::uint64_t word,
                std::uint64_t outside_ascii, open_run& run, token_list& out) const {
    const std::uint64_t after_word = word << 1 | static_cast<std::uint64_t>(run.exists);
    std::uint64_t starts = word & ~after_word;
    const auto take_start = [&] {
      const std::size_t start = base + static_cast<std::size_t>(std::countr_zero(starts));
      starts &= starts - 1;
      return start;
    };
    for (std::uint64_t ends = ~word & after_word; ends != 0; ends &= ends - 1) {
      const std::size_t start = run.exists ? run.start : take_start();
      const std::size_t end = base + static_cast<std::size_t>(std::countr_zero(ends));
      const std::uint64_t passed = ends ^ (ends - 1);
      if ((run.outside_ascii | (outside_ascii & passed)) == 0 && end - start <= max_length_ &&
          absl::ascii_isalpha(static_cast<unsigned char>(text[start])))
        out.add(start, end, token_type::alphanumeric);
      else
        scan_words(text.substr(0, end), start, max_length_, out);
      outside_ascii &= ~passed;
      run = {};
    }
    if (starts != 0)
      run = {.exists = true, .start = take_start()};
    run.outside_ascii |= outside_ascii;
  }

  std::size_t max_length_;
};

inline word_match run_automaton(const word_state* states, std::string_view text,
                                std::size_t max_length) noexcept {
  word_match found;
  std::size_t length = 0;
  std::uint16_t state = word_state::start;
  for (std::size_t reached = 0; reached < text.size();) {
    const char32_t code_point = next_code_point(text, reached);
    if (length == 0)
      found.size = reached;
    length += utf16_size(code_point);
    state = states[state].next[static_cast<std::size_t>(word_class_of(code_point))];
    if (state == word_state::dead || length > max_length)
      break;
    if (states[state].accepts)
      found = {reached, states[state].accepts};
  }
  return found;
}

}  // namespace

word_match match_word(std::string_view text, std::size_t max_length) {
  return run_automaton(word_automaton().data(), text, max_length);
}

void scan_words(std::string_view text, std::size_t offset, std::size_t max_length,
                token_list& out) {
  const word_state* states = word_automaton().data();
  while (offset < text.size()) {
    const word_match found = run_automaton(states, text.substr(offset), max_length);
    if (found.type)
      out.add(offset, offset + found.size, *found.type);
    offset += found.size;
  }
}

tokenizer make_standard_tokenizer(const stage_definition& definition) {
  const std::size_t max_length = definition.max_token_length();
  return {.longest_term = 3 * max_length, .split = standard_splitter{max_length}};
}

}  // namespace troupe
