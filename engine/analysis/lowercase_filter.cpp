#include <unicode/uchar.h>

#include <algorithm>
#include <bit>

#include "engine/analysis/byte_vector.hpp"
#include "engine/analysis/stages.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

char32_t to_lower(char32_t code_point) noexcept {
  return static_cast<char32_t>(u_tolower(static_cast<UChar32>(code_point)));
}

/// Lowers the run of characters outside ASCII at `offset`, and moves past it. False if it had to
/// leave one whose lower case has another size.
bool lower_run_in_place(std::string& bytes, std::size_t& offset) {
  bool complete = true;
  while (static_cast<signed char>(bytes[offset]) < 0) {
    const std::size_t start = offset;
    const char32_t original = next_code_point(bytes, offset);
    const char32_t lower = to_lower(original);
    if (lower == original)
      continue;
    std::string encoded;
    append_code_point(encoded, lower);
    if (encoded.size() == offset - start)
      std::ranges::copy(encoded, &bytes[start]);
    else
      complete = false;
  }
  return complete;
}

bool lower_in_place(std::string& bytes) {
  using namespace byte_vector;
  const std::size_t end = bytes.size();
  bytes.append(size, '\0');
  bool complete = true;
  for (std::size_t offset = 0; offset < end;) {
    const vector text = load(&bytes[offset]);
    store(hn::Or(text, hn::IfThenElseZero(between(text, 'A', 'Z'), splat(' '))), &bytes[offset]);
    if (const std::uint64_t others = bits(outside_ascii(text)); others != 0) {
      offset += static_cast<std::size_t>(std::countr_zero(others));
      complete &= lower_run_in_place(bytes, offset);
    } else {
      offset += size;
    }
  }
  bytes.resize(end);
  return complete;
}

/// Maps each character by itself, as Java's `Character.toLowerCase` does.
class lowercase_filter final : public token_filter {
public:
  void apply(token_list& list) const override {
    if (lower_in_place(list.bytes))
      return;
    std::string lowered;
    for (token& each : list.tokens) {
      const std::string_view term = list.term(each);
      each.term_offset = static_cast<std::uint32_t>(lowered.size());
      for (std::size_t offset = 0; offset < term.size();)
        append_code_point(lowered, to_lower(next_code_point(term, offset)));
      each.term_size = static_cast<std::uint32_t>(lowered.size() - each.term_offset);
    }
    list.bytes = std::move(lowered);
  }
};

}  // namespace

std::shared_ptr<const token_filter> make_lowercase_filter(const settings& options) {
  refuse_option(options, "language");
  return std::make_shared<lowercase_filter>();
}

}  // namespace troupe
