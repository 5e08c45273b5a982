#include "engine/query/geo/geo_options.hpp"

#include <absl/strings/ascii.h>

#include <string>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe {

geo_validation read_geo_validation(const json_value& option) {
  const std::string name = absl::AsciiStrToLower(std::string{option.as_text()});
  if (name == "coerce")
    return geo_validation::coerce;
  if (name == "ignore_malformed")
    return geo_validation::ignore_malformed;
  if (name != "strict")
    throw error{errors::illegal_argument,
                "operator needs to be either [COERCE, IGNORE_MALFORMED, STRICT], but not [{}]",
                option.text()};
  return geo_validation::strict;
}

bool read_is_plane(const json_value& option) {
  const std::string name = absl::AsciiStrToLower(std::string{option.as_text()});
  if (name != "plane" && name != "arc")
    throw error{errors::illegal_argument, "No geo distance for [{}]", option.text()};
  return name == "plane";
}

}  // namespace troupe
