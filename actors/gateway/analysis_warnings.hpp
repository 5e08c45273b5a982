#pragma once

namespace troupe {

class responder;

/// Adds a `Warning` header for each Chinese plugin that the request's body names as an analyzer or
/// a tokenizer, since `chinese_words` stands in for it.
void warn_of_chinese_plugins(const responder& out);

}  // namespace troupe
