#include "engine/fetch/field_request.hpp"

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

field_request parse_one(const json_value& element) {
  if (element.is(json_kind::string))
    return {std::string{element.text()}};
  field_request request;
  for (const json_value& option : element.as_object()) {
    if (option.key() == "field")
      request.pattern = option.as_text();
    else if (option.key() == "include_unmapped")
      request.include_unmapped = option.as_bool();
    else if (option.key() != "format")
      throw error{errors::malformed_json, "[fetch_field_and_format] unknown field [{}]",
                  option.key()};
    else if (!option.is(json_kind::null) && option.as_text() != "use_field_mapping")
      request.format = option.text();
  }
  if (element.find("field") == nullptr)
    throw error{errors::illegal_argument, "Required [field]"};
  return request;
}

}  // namespace

void parse_field_requests(const json_value& list, std::vector<field_request>& out) {
  constexpr std::size_t max_requests = 65'536;
  if (!list.is(json_kind::array))
    throw error{errors::parsing, "Unknown key for a {} in [{}].", list.token_name(), list.key()};
  if (list.size() > max_requests)
    throw error{errors::illegal_argument, "[{}] may have at most {} elements", list.key(),
                max_requests};
  out.clear();
  for (const json_value& element : list)
    out.push_back(parse_one(element));
}

}  // namespace troupe
