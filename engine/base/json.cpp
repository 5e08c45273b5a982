#include "engine/base/json.hpp"

#include <absl/container/flat_hash_set.h>
#include <simdjson.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>
#include <span>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

namespace ondemand = simdjson::ondemand;

/// A thread keeps its parser's buffers between documents only up to this size.
constexpr std::size_t max_kept_parser_bytes = 1 << 20;

bool is_white_space(char character) noexcept {
  return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

std::string_view trim_end(std::string_view token) noexcept {
  while (!token.empty() && is_white_space(token.back()))
    token.remove_suffix(1);
  return token;
}

/// Checks only the spelling: simdjson would refuse a number that fits no machine type.
bool is_number(std::string_view token) noexcept {
  const auto skip = [&token](std::string_view characters) {
    const bool found = !token.empty() && characters.find(token.front()) != std::string_view::npos;
    token.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto skip_digits = [&token] {
    const std::size_t before = token.size();
    while (!token.empty() && token.front() >= '0' && token.front() <= '9')
      token.remove_prefix(1);
    return token.size() < before;
  };
  skip("-");
  if (!skip("0") && !skip_digits())
    return false;
  if (token.empty())
    return true;
  if (skip(".") && !skip_digits())
    return false;
  if (skip("eE")) {
    skip("+-");
    if (!skip_digits())
      return false;
  }
  return token.empty();
}

/// The `\uXXXX` at `offset`, or zero if there is none.
std::uint16_t escaped_unit(std::string_view text, std::size_t offset) noexcept {
  const std::string_view escape = text.substr(offset, 6);
  std::uint16_t unit = 0;
  const bool is_whole =
      escape.size() == 6 && escape.starts_with("\\u") &&
      std::from_chars(escape.begin() + 2, escape.end(), unit, 16).ptr == escape.end();
  return is_whole ? unit : 0;
}

/// Turns each escape of half a surrogate pair, which is what cutting a UTF-16 string can leave,
/// into one of U+FFFD. Returns whether there was any.
bool mend_lone_surrogates(std::span<char> json) noexcept {
  const std::string_view text{json.data(), json.size()};
  bool mended = false;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos;
       at = text.find('\\', at + 2)) {
    const std::uint16_t unit = escaped_unit(text, at);
    if (unit >> 10 == 0xD800 >> 10 && escaped_unit(text, at + 6) >> 10 == 0xDC00 >> 10) {
      at += 6;
    } else if (unit >> 11 == 0xD800 >> 11) {
      std::ranges::copy(std::string_view{"fffd"}, &json[at + 2]);
      mended = true;
    }
  }
  return mended;
}

}  // namespace

/// Walks every token of an on-demand document, which is what makes simdjson validate it.
class json_tree_builder {
public:
  json_tree_builder(std::string_view input, std::vector<char>& unescaped,
                    std::vector<json_value>& values)
      : input_(input), unescaped_(unescaped), values_(values), reached_(input.data()) {}

  void build(ondemand::document& document) {
    if (document.is_scalar())
      add_scalar(document, {});
    else
      add(document.get_value(), {}, 1);
    const std::string_view raw = values_.front().raw_;
    if (raw.data() + raw.size() != input_.data() + input_.size())
      fail("unexpected content after the end of the value");
  }

  [[noreturn]] void fail(std::string_view problem) const {
    const std::string_view before{input_.data(), reached_};
    throw error{errors::malformed_json, "[{}:{}] malformed JSON: {}",
                std::count(before.begin(), before.end(), '\n') + 1,
                before.size() - before.rfind('\n'), problem};
  }

private:
  void add(ondemand::value value, std::string_view key, std::size_t depth) {
    const char* start = reached_ = value.raw_json_token().data();
    if (*start != '{' && *start != '[')
      return add_scalar(value, key);
    if (depth > json_document::max_depth)
      fail(fmt::format("nested deeper than the limit of [{}]", json_document::max_depth));

    const std::size_t index = values_.size();
    values_.emplace_back();
    ++reached_;
    std::uint32_t children = 0;
    if (*start == '{') {
      for (ondemand::field member : value.get_object()) {
        const char* written = member.key().raw();
        const std::string_view name = keep(member.unescaped_key(), written);
        add(member.value(), name, depth + 1);
        ++children;
      }
    } else {
      for (ondemand::value element : value.get_array()) {
        add(element, key, depth + 1);
        ++children;
      }
    }
    while (*reached_ != '}' && *reached_ != ']')  // Only white space can come between.
      ++reached_;
    json_value& container = values_[index];
    container.kind_ = *start == '{' ? json_kind::object : json_kind::array;
    container.key_ = key;
    container.raw_ = {start, ++reached_};
    container.children_ = children;
    container.descendants_ = static_cast<std::uint32_t>(values_.size() - index - 1);
    if (*start == '{' && children > 1)
      refuse_repeated_keys(container);
  }

  template <class Scalar>
  void add_scalar(Scalar& scalar, std::string_view key) {
    json_value& value = values_.emplace_back();
    value.key_ = key;
    value.text_ = value.raw_ = trim_end(scalar.raw_json_token());
    if (value.raw_.starts_with('"')) {
      value.kind_ = json_kind::string;
      value.text_ = keep(scalar.get_string(), value.raw_.data() + 1);
    } else if (is_number(value.raw_)) {
      value.kind_ = json_kind::number;
    } else if (value.raw_ == "true" || value.raw_ == "false") {
      value.kind_ = json_kind::boolean;
    } else if (value.raw_ != "null") {
      fail(fmt::format("unrecognized token [{}]", value.raw_.substr(0, 64)));
    }
    reached_ = value.raw_.data() + value.raw_.size();
  }

  /// A string that outlives the parser: the input's own bytes where nothing was escaped.
  std::string_view keep(std::string_view text, const char* written) {
    if (std::memcmp(text.data(), written, text.size()) == 0)
      return {written, text.size()};
    unescaped_.reserve(input_.size());  // So that it never moves once a view points into it.
    unescaped_.insert(unescaped_.end(), text.begin(), text.end());
    return {unescaped_.data() + unescaped_.size() - text.size(), text.size()};
  }

  void refuse_repeated_keys(const json_value& object) const {
    constexpr std::size_t few_members = 24;
    absl::flat_hash_set<std::string_view> seen;
    std::bitset<256> shapes;  // A key of a new size and ending needs no search.
    for (const json_value& member : object) {
      const std::string_view key = member.key();
      const auto shape = static_cast<std::uint8_t>(key.empty() ? 0 : key.size() * 29 + key.back());
      const bool first = object.size() <= few_members
                             ? !shapes[shape] || object.find(key) == &member
                             : seen.insert(key).second;
      shapes.set(shape);
      if (!first)
        fail(fmt::format("Duplicate field '{}'", member.key()));
    }
  }

  std::string_view input_;
  std::vector<char>& unescaped_;
  std::vector<json_value>& values_;
  const char* reached_;
};

const json_value& json_document::parse(std::string_view text) {
  text = trim_end(text);
  if (text.starts_with("\xEF\xBB\xBF"))
    text.remove_prefix(3);
  input_.resize(text.size() + simdjson::SIMDJSON_PADDING);
  std::fill(std::copy(text.begin(), text.end(), input_.begin()), input_.end(), ' ');
  unescaped_.clear();
  values_.clear();
  values_.reserve(16);

  thread_local ondemand::parser kept_parser;
  ondemand::parser own_parser;
  ondemand::parser& parser = text.size() <= max_kept_parser_bytes ? kept_parser : own_parser;
  json_tree_builder builder{{input_.data(), text.size()}, unescaped_, values_};
  try {
    ondemand::document document = parser.iterate(input_.data(), text.size(), input_.size());
    builder.build(document);
  } catch (const simdjson::simdjson_error& failure) {
    if (failure.error() == simdjson::STRING_ERROR &&
        mend_lone_surrogates({input_.data(), text.size()}))
      return parse(std::string{input_.data(), text.size()});
    builder.fail(failure.what());
  }
  return root();
}

std::string_view json_value::token_name() const noexcept {
  switch (kind_) {
    case json_kind::boolean:
      return "VALUE_BOOLEAN";
    case json_kind::number:
      return "VALUE_NUMBER";
    case json_kind::string:
      return "VALUE_STRING";
    case json_kind::array:
      return "START_ARRAY";
    case json_kind::object:
      return "START_OBJECT";
    case json_kind::null:
      break;
  }
  return "VALUE_NULL";
}

const json_value* json_value::find(std::string_view key) const noexcept {
  if (kind_ == json_kind::object)
    for (const json_value& member : *this)
      if (member.key_ == key)
        return &member;
  return nullptr;
}

void json_value::refuse(std::string_view expected) const {
  throw error{errors::parsing, "[{}] must be {}, but is [{}]", key_.empty() ? "the body" : key_,
              expected, is_scalar() ? text_.substr(0, 256) : token_name()};
}

const json_value& json_value::as_object() const {
  if (kind_ != json_kind::object)
    refuse("an object");
  return *this;
}

const json_value& json_value::as_array() const {
  if (kind_ != json_kind::array)
    refuse("an array");
  return *this;
}

std::string_view json_value::as_text() const {
  if (!is_scalar() || kind_ == json_kind::null)
    refuse("a string");
  return text_;
}

std::vector<std::string> json_value::as_texts() const {
  if (kind_ != json_kind::array)
    return {std::string{as_text()}};
  std::vector<std::string> texts;
  for (const json_value& element : *this)
    texts.emplace_back(element.as_text());
  return texts;
}

bool json_value::as_bool() const {
  if (text_ != "true" && text_ != "false")
    refuse("[true] or [false]");
  return text_ == "true";
}

std::int64_t json_value::as_integer() const {
  if (std::int64_t integer = 0; read_whole(text_, integer))
    return integer;
  double number = 0;
  if (!read_whole(text_, number) || !(std::abs(number) < 0x1p63))
    refuse("an integer");
  return static_cast<std::int64_t>(number);
}

double json_value::as_double() const {
  double number = 0;
  if (!read_whole(text_, number) || !std::isfinite(number))
    refuse("a number");
  return number;
}

}  // namespace troupe
