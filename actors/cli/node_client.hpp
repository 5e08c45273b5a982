#pragma once

#include <string>
#include <string_view>

namespace troupe {

struct node_answer {
  unsigned status;
  std::string body;
};

/// Sends one request to the node at `url`, which is `http://host[:port]`, and waits for its answer.
/// Throws if there is none.
[[nodiscard]] node_answer call_node(std::string_view url, std::string_view method,
                                    std::string_view target);

}  // namespace troupe
