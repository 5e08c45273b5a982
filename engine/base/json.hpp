#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

enum class json_kind : std::uint8_t { null, boolean, number, string, array, object };

/// One value of a `json_document`, which owns it. Its descendants follow it in memory, so pass it
/// by reference. The `as_` methods coerce as Elasticsearch does, or throw an error naming the key.
class json_value {
public:
  class iterator;

  [[nodiscard]] json_kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is(json_kind kind) const noexcept { return kind_ == kind; }
  [[nodiscard]] bool is_scalar() const noexcept { return kind_ < json_kind::array; }

  /// The member's name, unescaped. An array's elements have the array's.
  [[nodiscard]] std::string_view key() const noexcept { return key_; }
  /// A string's unescaped content; the spelling of any other scalar, so no digit is lost.
  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  /// The whole value as it was written.
  [[nodiscard]] std::string_view raw() const noexcept { return raw_; }
  /// Elasticsearch's name for the value's first token, such as `START_OBJECT`.
  [[nodiscard]] std::string_view token_name() const noexcept;

  /// The members of an object or the elements of an array, in the order written.
  [[nodiscard]] iterator begin() const noexcept;
  [[nodiscard]] iterator end() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept { return children_; }
  [[nodiscard]] bool empty() const noexcept { return children_ == 0; }
  /// An object's member, or null. Takes time in proportion to the members.
  [[nodiscard]] const json_value* find(std::string_view key) const noexcept;

  [[nodiscard]] const json_value& as_object() const;
  [[nodiscard]] const json_value& as_array() const;
  /// Any scalar but null.
  [[nodiscard]] std::string_view as_text() const;
  /// An array of scalars, or one scalar.
  [[nodiscard]] std::vector<std::string> as_texts() const;
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_integer() const;
  [[nodiscard]] double as_double() const;

private:
  friend class json_tree_builder;

  [[noreturn]] void refuse(std::string_view expected) const;

  std::string_view key_;
  std::string_view text_;
  std::string_view raw_;
  std::uint32_t descendants_ = 0;
  std::uint32_t children_ = 0;
  json_kind kind_ = json_kind::null;
};

class json_value::iterator {
public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = json_value;
  using difference_type = std::ptrdiff_t;
  using pointer = const json_value*;
  using reference = const json_value&;

  iterator() = default;
  explicit iterator(pointer at) noexcept : at_(at) {}

  reference operator*() const noexcept { return *at_; }
  pointer operator->() const noexcept { return at_; }
  iterator& operator++() noexcept {
    at_ += at_->descendants_ + 1;
    return *this;
  }
  iterator operator++(int) noexcept {
    const iterator before = *this;
    ++*this;
    return before;
  }
  bool operator==(const iterator&) const noexcept = default;

private:
  pointer at_ = nullptr;
};

inline json_value::iterator json_value::begin() const noexcept {
  return iterator{this + 1};
}

inline json_value::iterator json_value::end() const noexcept {
  return iterator{this + 1 + descendants_};
}

/// Fully validated JSON, read by simdjson. It copies its input, and moving it keeps references to
/// its values valid. Reusing one for many inputs saves its allocations.
class json_document {
public:
  static constexpr std::size_t max_depth = 200;

  json_document() = default;
  explicit json_document(std::string_view text) { parse(text); }
  json_document(json_document&&) noexcept = default;
  json_document& operator=(json_document&&) noexcept = default;

  /// Throws `errors::malformed_json` for bad syntax or UTF-8, a repeated key or too much nesting.
  const json_value& parse(std::string_view text);

  [[nodiscard]] const json_value& root() const noexcept { return values_.front(); }

private:
  std::vector<char> input_;
  std::vector<char> unescaped_;
  std::vector<json_value> values_;
};

}  // namespace troupe
