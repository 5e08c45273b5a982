#pragma once

#include <boost/test/unit_test.hpp>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/settings.hpp"
#include "engine/query/description.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {

/// Parses queries for an index that has each kind of text field.
struct text_fixture {
  /// What goes in, and the description or a part of the error that must come out.
  using cases = std::initializer_list<std::pair<std::string, std::string_view>>;

  /// The description of a query, or `error: ` and why it is refused.
  [[nodiscard]] std::string outcome(std::string_view json) const {
    try {
      const json_document clause{json};
      check_query(clause.root());
      return describe(parse_query(clause.root(), *fields, {.index_name = "shop"}));
    } catch (const error& refusal) {
      return (refusal.status() == 400 ? "error: " : "fault: ") + refusal.reason();
    }
  }

  void check(cases all) const {
    for (const auto& [json, expected] : all)
      check_one(json, expected);
  }

  /// For texts in the query language `type`. `options` are the query's other members.
  void check_strings(std::string_view type, std::string_view options, cases all) const {
    for (const auto& [text, expected] : all)
      check_one(string_query(type, options, text), expected);
  }

  [[nodiscard]] static std::string string_query(std::string_view type, std::string_view options,
                                                std::string_view text) {
    std::string quoted;
    json_writer{quoted}.string(text);
    return fmt::format(R"({{"{}":{{"query":{},{}}}}})", type, quoted, options);
  }

  [[nodiscard]] static std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0)
      all += text;
    return all;
  }

  std::shared_ptr<const mapping> fields =
      mapping::create(settings::from_json(json_document{R"({"index.analysis":{
        "filter":{"same":{"type":"synonym","synonyms":["fast, quick"]},
                  "longer":{"type":"synonym_graph","synonyms":["ny, new york","fast, quick"]}},
        "analyzer":{"stacking":{"tokenizer":"standard","filter":["same"]},
                    "branching":{"tokenizer":"standard","filter":["longer"]}}}})"}
                                              .root()),
                      R"({"properties":{
        "a":{"type":"text","fields":{"raw":{"type":"keyword"}}}, "b":{"type":"text"},
        "stop":{"type":"text","analyzer":"stop"}, "k":{"type":"keyword"}, "n":{"type":"integer"},
        "pairs":{"type":"text","index_phrases":true}, "typed":{"type":"search_as_you_type"}}})");

private:
  void check_one(std::string_view json, std::string_view expected) const {
    constexpr std::string_view refusal = "error: ";
    const std::string found = outcome(json);
    const bool fits = expected.starts_with(refusal)
                          ? found.starts_with(refusal) &&
                                found.find(expected.substr(refusal.size())) != std::string::npos
                          : found == expected;
    BOOST_TEST(fits, json.substr(0, 200) << " gave " << found.substr(0, 300));
  }
};

}  // namespace troupe
