#include "engine/query/minimum_should_match.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

class rule_reader {
public:
  rule_reader(std::string_view rule, std::int64_t optional) noexcept
      : rule_(rule), rest_(rule), optional_(optional) {}

  [[nodiscard]] std::int64_t required() {
    const bool is_conditional = rule_.find('<') != std::string_view::npos;
    const std::int64_t result = is_conditional ? read_conditions() : read_amount();
    if (!at_end())
      refuse();
    return result;
  }

private:
  std::int64_t read_conditions() {
    std::int64_t result = optional_;
    bool applies = true;
    while (!at_end()) {
      applies = optional_ > read_number() && applies;
      if (!take('<'))
        refuse();
      const std::int64_t amount = read_amount();
      result = applies ? amount : result;
    }
    return result;
  }

  std::int64_t read_amount() {
    const std::int64_t number = read_number();
    if (!take('%'))
      return number < 0 ? optional_ + number : number;
    // In float, to round as Elasticsearch does.
    const float share = static_cast<float>(optional_ * number) * (1 / 100.0F);
    return (share < 0 ? optional_ : 0) + static_cast<std::int64_t>(share);
  }

  std::int64_t read_number() {
    take('+');
    std::int32_t number = 0;
    const auto [stop, problem] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (problem != std::errc{})
      refuse();
    rest_ = {stop, rest_.end()};
    return number;
  }

  bool take(char wanted) noexcept {
    if (at_end() || rest_.front() != wanted)
      return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Skips spaces first.
  bool at_end() noexcept {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    return rest_.empty();
  }

  [[noreturn]] void refuse() const {
    throw error{errors::parsing, "[minimum_should_match] is malformed: [{}]", rule_};
  }

  std::string_view rule_;
  std::string_view rest_;
  std::int64_t optional_;
};

}  // namespace

std::uint32_t minimum_should_match(std::string_view rule, std::size_t optional) {
  const std::int64_t required = rule_reader{rule, static_cast<std::int64_t>(optional)}.required();
  return static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(required, 0, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace troupe
