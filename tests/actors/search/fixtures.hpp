#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>
#include <string>
#include <vector>

#include "engine/base/json.hpp"
#include "tests/harness/simulation.hpp"

namespace troupe {

/// Documents with a few words, many ties, and the number `n` that is also their id.
inline index_recipe woods(std::string name, std::uint32_t shards, std::uint32_t copies = 1) {
  constexpr std::array words{"oak", "oak", "oak", "elm", "elm", "ash", "fir", "yew"};
  index_recipe recipe{std::move(name),
                      R"({"properties":{"n":{"type":"long"},
      "text":{"type":"text"},"kind":{"type":"keyword"},"price":{"type":"integer"}}})",
                      {},
                      shards,
                      copies};
  std::mt19937_64 random{7};
  for (int n = 0; n < 60; ++n) {
    std::string text;
    for (auto length = 1 + random() % 4; length > 0; --length)
      text += fmt::format("{} ", words.at(random() % words.size()));
    const std::string kind = n % 11 == 0 ? "null" : fmt::format(R"("k{}")", random() % 6);
    recipe.documents.push_back(
        fmt::format(R"({{"n":{},"text":"{}","kind":{},"price":{}}})", n, text, kind, random() % 9));
  }
  return recipe;
}

/// One member of each hit as it is spelled, with spaces between them.
inline std::string each(const hit_list& found, std::string_view member) {
  std::string values;
  for (const fetched_hit& hit : found.hits) {
    const json_document parsed{hit.json()};
    const json_value* value = parsed.root().find(member);
    values += values.empty() ? "" : " ";
    values += value == nullptr ? "-" : value->is_scalar() ? value->text() : value->raw();
  }
  return values;
}

inline std::string each(const std::shared_ptr<const running_search>& search,
                        std::string_view member) {
  return each(search->result().found, member);
}

template <class T>
std::vector<T> sent(simulation& world) {
  std::vector<T> found;
  for (const letter& mail : world.post().history())
    if (mail.holds<T>())
      found.push_back(mail.as<T>());
  return found;
}

inline bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace troupe
