#pragma once

#include <string>
#include <string_view>

namespace troupe {

using light_stemmer = void (*)(std::u32string&);

/// One of the stemmers that only strip common endings, by Elasticsearch's name. Null if there is
/// none. All expect lower case.
[[nodiscard]] light_stemmer find_light_stemmer(std::string_view name) noexcept;

}  // namespace troupe
