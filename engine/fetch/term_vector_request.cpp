#include "engine/fetch/term_vector_request.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

term_vector_filter read_filter(const json_value& object) {
  using limit = std::pair<std::string_view, std::int64_t term_vector_filter::*>;
  static constexpr auto limits = std::to_array<limit>({
      {"max_num_terms", &term_vector_filter::max_num_terms},
      {"min_term_freq", &term_vector_filter::min_term_freq},
      {"max_term_freq", &term_vector_filter::max_term_freq},
      {"min_doc_freq", &term_vector_filter::min_doc_freq},
      {"max_doc_freq", &term_vector_filter::max_doc_freq},
      {"min_word_length", &term_vector_filter::min_word_length},
      {"max_word_length", &term_vector_filter::max_word_length},
  });
  term_vector_filter filter;
  for (const json_value& member : object.as_object()) {
    const auto* named = std::ranges::find(limits, member.key(), &limit::first);
    if (named == limits.end())
      throw error{errors::parse,
                  "failed to parse term vectors request. the field [{}] is not a valid filter "
                  "parameter for term vector request",
                  member.key()};
    if (member.as_integer() < 0)
      throw error{errors::illegal_argument, "[{}] cannot be negative", member.key()};
    filter.*named->second = member.as_integer();
  }
  return filter;
}

void read_option(const json_value& member, term_vector_request& request) {
  const std::string_view key = member.key();
  if (key == "fields")
    request.fields = member.as_texts();
  else if (key == "doc")
    request.document = &member.as_object();
  else if (key == "per_field_analyzer")
    request.analyzers = &member.as_object();
  else if (key == "filter")
    request.filter = read_filter(member);
  else if (key == "positions")
    request.positions = member.as_bool();
  else if (key == "offsets")
    request.offsets = member.as_bool();
  else if (key == "field_statistics")
    request.field_statistics = member.as_bool();
  else if (key == "term_statistics")
    request.term_statistics = member.as_bool();
  else if (key == "payloads")
    std::ignore = member.as_bool();  // No token has one.
  else
    throw error{errors::parse, "failed to parse term vectors request. unknown field [{}]", key};
}

}  // namespace

term_vector_request::term_vector_request(const json_value& layers) {
  for (const json_value& layer : layers)
    for (const json_value& member : layer.as_object())
      read_option(member, *this);
}

}  // namespace troupe
