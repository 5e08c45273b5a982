#include "engine/aggregate/terms/term_selection.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#include "engine/aggregate/terms/term_key.hpp"
#include "engine/base/automaton.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/number_key.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t max_selection_pattern = 1000;

/// MurmurHash3 (x86, 32 bits) with the seed by which Elasticsearch partitions terms.
std::int32_t partition_hash(std::string_view term) noexcept {
  const auto scrambled = [](std::string_view bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
  };
  const auto size = static_cast<std::uint32_t>(term.size());
  std::uint32_t hash = 31;
  for (; term.size() >= 4; term.remove_prefix(4))
    hash = std::rotl(hash ^ scrambled(term.substr(0, 4)), 13) * 5 + 0xe6546b64U;
  if (!term.empty())
    hash ^= scrambled(term);
  hash ^= size;
  hash = (hash ^ hash >> 16U) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13U) * 0xc2b2ae35U;
  return static_cast<std::int32_t>(hash ^ hash >> 16U);
}

/// Stafford's ninth variant of that hash's finalizer, by which it partitions numbers.
std::int64_t partition_hash(std::uint64_t bits) noexcept {
  bits = (bits ^ bits >> 32U) * 0x4cd6944c5cc20b6dU;
  bits = (bits ^ bits >> 29U) * 0xfc12c5b19d3259e9U;
  return static_cast<std::int64_t>(bits ^ bits >> 32U);
}

term_number selected_number(const json_value& value, const value_request& values,
                            const value_kind& kind, std::int64_t now) {
  if (kind.family == value_family::number && !kind.is_fractional()) {
    const bool is_unsigned = kind.type == field_type::uint64;
    if (const auto whole =
            is_unsigned ? try_parse_unsigned(value.text()) : try_parse_whole(value.text()))
      return term_number::of_key(kind, whole->value);
  }
  return {value_printer{values, kind}.parse(value, now)};
}

std::vector<std::string> selected_keys(const json_value* list, const value_request& values,
                                       const value_kind& kind, std::int64_t now) {
  std::vector<std::string> keys;
  if (list == nullptr || !kind.has_values)
    return keys;
  field_mapping addresses;
  addresses.type = field_type::ip;
  for (const json_value& value : *list) {
    if (kind.family == value_family::ip)
      keys.push_back(parse_term(addresses, value.text()));
    else if (kind.has_terms())
      keys.emplace_back(value.text());
    else
      selected_number(value, values, kind, now).encode(keys.emplace_back());
  }
  std::ranges::sort(keys);
  return keys;
}

void read_partition(const json_value& option, selection_request& into) {
  for (const json_value& member : option)
    if (member.key() != "partition" && member.key() != "num_partitions")
      throw error{errors::malformed_json, "Unknown parameter in Include/Exclude clause: {}",
                  member.key()};
  const auto required = [&](std::string_view name) {
    const json_value* found = option.find(name);
    if (found == nullptr)
      throw error{errors::malformed_json, "Missing [{}] parameter for partition-based include",
                  name};
    return found->as_integer();
  };
  into.partition = required("partition");
  into.partition_count = required("num_partitions");
  if (into.partition < 0 || into.partition >= into.partition_count)
    throw error{errors::malformed_json, "Partition must be >=0 and < numPartition which is {}",
                into.partition_count};
}

}  // namespace

bool selection_request::read(const json_value& option) {
  const bool includes = option.key() == "include";
  if (!includes && option.key() != "exclude")
    return false;
  clause& into = includes ? include : exclude;
  if (option.is(json_kind::array)) {
    if (!std::ranges::all_of(option, &json_value::is_scalar))
      throw error{errors::malformed_json,
                  "Array elements in include/exclude clauses should be string values"};
    into.values = &option;
  } else if (includes && option.is(json_kind::object)) {
    read_partition(option, *this);
  } else {
    const std::string_view pattern = option.as_text();
    if (pattern.size() > max_selection_pattern)
      throw error{errors::illegal_argument,
                  "The length of regex [{}] used in the [{}] has exceeded the allowed maximum of "
                  "[{}].",
                  pattern.size(), option.key(), max_selection_pattern};
    into.pattern = std::make_shared<const automaton>(automaton::from_regexp(pattern));
  }
  return true;
}

void selection_request::check() const {
  if (partition_count != 0 && (exclude.pattern != nullptr || exclude.values != nullptr))
    throw error{errors::illegal_argument,
                "Cannot specify any excludes when using a partition-based include"};
}

term_selection::term_selection(const selection_request& request, const value_request& values,
                               const value_kind& kind, const aggregation& reader, std::int64_t now)
    : request_(request),
      has_terms_(kind.has_terms()),
      is_fractional_(kind.is_fractional()),
      included_(selected_keys(request.include.values, values, kind, now)),
      excluded_(selected_keys(request.exclude.values, values, kind, now)) {
  if ((request.include.pattern != nullptr || request.exclude.pattern != nullptr) &&
      kind.has_values && kind.family != value_family::keyword)
    throw error{errors::illegal_argument,
                "Aggregation [{}] cannot support regular expression style include/exclude settings "
                "as they can only be applied to string fields. Use an array of {}values for "
                "include/exclude clauses{}",
                reader.name, has_terms_ ? "" : "numeric ",
                has_terms_ ? "" : " used to filter numeric fields"};
}

bool term_selection::accepts_all() const noexcept {
  return request_.partition_count == 0 && request_.include.pattern == nullptr &&
         request_.include.values == nullptr && request_.exclude.pattern == nullptr &&
         excluded_.empty();
}

bool term_selection::accepts(std::string_view key) const {
  if (const std::int64_t count = request_.partition_count; count != 0) {
    const std::int64_t remainder = hash_of(key) % count;
    return (remainder < 0 ? remainder + count : remainder) == request_.partition;
  }
  if (request_.include.pattern != nullptr && !request_.include.pattern->accepts(key))
    return false;
  if (request_.include.values != nullptr &&
      !std::binary_search(included_.begin(), included_.end(), key))
    return false;
  if (request_.exclude.pattern != nullptr && request_.exclude.pattern->accepts(key))
    return false;
  return !std::binary_search(excluded_.begin(), excluded_.end(), key);
}

std::int64_t term_selection::hash_of(std::string_view key) const {
  if (has_terms_)
    return partition_hash(key);
  const term_number number = term_number::decode(key);
  return partition_hash(is_fractional_ ? static_cast<std::uint64_t>(double_key(number.nearest))
                                       : number.bits());
}

}  // namespace troupe::aggregate
