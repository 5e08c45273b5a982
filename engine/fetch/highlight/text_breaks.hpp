#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// Where sentences and words end. Elasticsearch cuts fragments by the rules of Java's
// `BreakIterator`, which differ from Unicode's and so from ICU's: a line break ends no sentence, a
// hyphen ends no word, and a run of ideographs is one word.
namespace troupe::highlighting {

/// Each returns the end of the part that begins at `from`, which lies before the text's end.
using break_rule = std::size_t (*)(std::u16string_view text, std::size_t from) noexcept;
[[nodiscard]] std::size_t end_of_sentence(std::u16string_view text, std::size_t from) noexcept;
[[nodiscard]] std::size_t end_of_word(std::u16string_view text, std::size_t from) noexcept;

/// The breaks in a text from some offset on, found as far as they are asked for. Borrows the text.
class text_breaks {
public:
  text_breaks(break_rule rule, std::u16string_view text, std::uint32_t from)
      : rule_(rule), text_(text), found_{from} {}

  /// The last break before `offset`, or else the first.
  [[nodiscard]] std::uint32_t before(std::uint32_t offset);
  /// The first break after `offset`, or else the last.
  [[nodiscard]] std::uint32_t after(std::uint32_t offset);

private:
  void find_past(std::uint32_t offset);

  break_rule rule_;
  std::u16string_view text_;
  std::vector<std::uint32_t> found_;
};

}  // namespace troupe::highlighting
