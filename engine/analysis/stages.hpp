#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/token_list.hpp"
#include "engine/base/settings.hpp"

// The three kinds of stage in an analyzer. A stage is immutable and cannot fail. To add one, write
// its factory in a file of its own, declare it below and name it in `index_analysis.cpp`.
namespace troupe {

/// Leads from offsets in a filtered text back to the text that it was made from.
class offset_map {
public:
  /// From `filtered` on, the two texts run in step. Call in ascending order; the last call wins.
  void anchor(std::size_t filtered, std::size_t original);
  [[nodiscard]] std::uint32_t original(std::uint32_t filtered) const noexcept;

private:
  struct offset_pair {
    std::uint32_t filtered;
    std::uint32_t original;
  };
  std::vector<offset_pair> anchors_;
};

class char_filter {
public:
  virtual ~char_filter() = default;
  /// May stop early once the result is longer than `limit` bytes.
  [[nodiscard]] virtual std::string apply(std::string_view text, std::size_t limit,
                                          offset_map& offsets) const = 0;
};

class tokenizer {
public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  virtual ~tokenizer() = default;
  /// `out` has no tokens yet, and a copy of `text` as its bytes.
  virtual void split(std::string_view text, token_list& out) const = 0;
  /// In bytes, however the case of a term is changed later.
  [[nodiscard]] virtual std::size_t longest_term() const noexcept = 0;
};

class token_filter {
public:
  virtual ~token_filter() = default;
  virtual void apply(token_list& list) const = 0;
};

struct analyzer_chain {
  std::vector<std::shared_ptr<const char_filter>> char_filters;
  std::shared_ptr<const tokenizer> splitter;
  std::vector<std::shared_ptr<const token_filter>> token_filters;
  std::uint32_t position_gap = 100;
};

/// Reads the option `max_token_length`, which counts UTF-16 code units.
[[nodiscard]] std::size_t max_token_length(const settings& options);
/// Throws if `options` has `key`, which would change the tokens but is not implemented.
void refuse_option(const settings& options, std::string_view key);

[[nodiscard]] std::shared_ptr<const char_filter> make_mapping_filter(const settings& options);

[[nodiscard]] std::shared_ptr<const tokenizer> make_keyword_tokenizer(const settings& options);
[[nodiscard]] std::shared_ptr<const tokenizer> make_letter_tokenizer(const settings& options);
[[nodiscard]] std::shared_ptr<const tokenizer> make_lowercase_tokenizer(const settings& options);
[[nodiscard]] std::shared_ptr<const tokenizer> make_standard_tokenizer(const settings& options);
[[nodiscard]] std::shared_ptr<const tokenizer> make_whitespace_tokenizer(const settings& options);

[[nodiscard]] std::shared_ptr<const token_filter> make_lowercase_filter(const settings& options);

}  // namespace troupe
