#pragma once

#include <string>
#include <string_view>

#include "engine/suggest/suggestions.hpp"

namespace troupe {

/// Fills the template in. It may have `{{name}}`, `{{{name}}}` and `{{#toJson}}name{{/toJson}}`,
/// where a name is `suggestion` or a path in the `params`. Throws a 400 for other tags.
[[nodiscard]] std::string render_collate(const collate_options& collate,
                                         std::string_view suggestion);

/// Whether any document of the shard matches the query for `suggestion`. Throws a 400.
[[nodiscard]] bool collates(const suggest_task& task, const collate_options& collate,
                            std::string_view suggestion);

}  // namespace troupe
