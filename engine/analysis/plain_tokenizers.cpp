#include <unicode/uchar.h>

#include "engine/analysis/stages.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

class keyword_tokenizer final : public tokenizer {
public:
  void split(std::string_view text, token_list& out) const override {
    out.add(0, text.size(), token_type::word);
  }
  [[nodiscard]] std::size_t longest_term() const noexcept override { return unlimited; }
};

/// Makes a token of each run of characters that pass a test.
class run_tokenizer final : public tokenizer {
public:
  using character_test = bool (*)(UChar32);

  run_tokenizer(character_test belongs, std::size_t max_length,
                std::shared_ptr<const token_filter> finish = nullptr)
      : belongs_(belongs), max_length_(max_length), finish_(std::move(finish)) {}

  void split(std::string_view text, token_list& out) const override {
    std::size_t start = 0;
    std::size_t length = 0;
    for (std::size_t offset = 0; offset < text.size();) {
      const std::size_t before = offset;
      const char32_t code_point = next_code_point(text, offset);
      const bool belongs = belongs_(static_cast<UChar32>(code_point));
      length += belongs ? utf16_size(code_point) : 0;
      if (belongs && length < max_length_ && offset < text.size())
        continue;
      if (length > 0)
        out.add(start, belongs ? offset : before, token_type::word);
      start = offset;
      length = 0;
    }
    if (finish_)
      finish_->apply(out);
  }

  [[nodiscard]] std::size_t longest_term() const noexcept override { return 3 * (max_length_ + 1); }

private:
  character_test belongs_;
  std::size_t max_length_;
  std::shared_ptr<const token_filter> finish_;
};

bool is_letter(UChar32 code_point) {
  return u_isalpha(code_point) != 0;
}

bool is_not_white_space(UChar32 code_point) {
  return u_isWhitespace(code_point) == 0;
}

}  // namespace

std::shared_ptr<const tokenizer> make_keyword_tokenizer(const settings& /*options*/) {
  return std::make_shared<keyword_tokenizer>();
}

std::shared_ptr<const tokenizer> make_letter_tokenizer(const settings& /*options*/) {
  return std::make_shared<run_tokenizer>(is_letter, max_token_length({}));
}

std::shared_ptr<const tokenizer> make_lowercase_tokenizer(const settings& /*options*/) {
  return std::make_shared<run_tokenizer>(is_letter, max_token_length({}),
                                         make_lowercase_filter({}));
}

std::shared_ptr<const tokenizer> make_whitespace_tokenizer(const settings& options) {
  return std::make_shared<run_tokenizer>(is_not_white_space, max_token_length(options));
}

}  // namespace troupe
