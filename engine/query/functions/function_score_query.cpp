#include <cmath>
#include <memory>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/query/description.hpp"
#include "engine/query/functions/function_parser.hpp"

namespace troupe {
namespace {

float read_weight(const json_value& option) {
  const auto weight = static_cast<float>(option.as_double());
  if (weight < 0 || !std::isfinite(weight))
    throw error{errors::illegal_argument, "[weight] cannot be negative for a filtering function"};
  return weight;
}

class function_score_parser {
public:
  explicit function_score_parser(query_reader& reader) : reader_(reader) {
    clauses_.push_back({match_all_query{}});
  }

  void read(const json_value& option) {
    const std::string_view key = option.key();
    factor_rules& rules = scoring_.rules;
    if (key == "query")
      clauses_.front() = reader_.read(option);
    else if (key == "score_mode")
      rules.among = static_cast<score_mode>(read_choice(option, score_mode_names));
    else if (key == "boost_mode")
      rules.with_query = static_cast<boost_mode>(read_choice(option, boost_mode_names));
    else if (key == "max_boost")
      rules.max_boost = static_cast<float>(option.as_double());
    else if (key == "min_score")
      scoring_.min_score = static_cast<float>(option.as_double());
    else if (key == "boost" || key == "_name")
      reader_.read_common_option("function_score", option, boost_);
    else
      read_functions(option);
  }

  [[nodiscard]] query finish() && {
    if (scoring_.rules.max_boost < 0 || std::isnan(scoring_.rules.max_boost))
      throw error{errors::illegal_argument, "[max_boost] cannot be negative"};
    // So `avg` does not divide the only function by its weight.
    if (scoring_.functions.size() == 1 && !scoring_.functions[0].filter)
      scoring_.rules.among = score_mode::first;
    return {function_score_query{std::move(clauses_),
                                 std::make_shared<const score_functions>(std::move(scoring_))},
            boost_};
  }

private:
  void read_functions(const json_value& option) {
    const std::string_view earlier = std::exchange(given_as_, option.key());
    if (option.key() == "functions") {
      reader_.count_clauses(option.as_array().size());
      for (const json_value& entry : option)
        read_entry(entry);
    } else if (option.key() == "weight") {
      scoring_.functions.push_back({.weight = read_weight(option)});
    } else {
      scoring_.functions.push_back({read_function(reader_, option)});
    }
    if (!earlier.empty())
      throw error{errors::parsing,
                  "failed to parse [function_score] query. already found [{}], now encountering "
                  "[{}]. use one [functions] array if you want to define several functions.",
                  earlier, option.key()};
  }

  void read_entry(const json_value& entry) {
    score_function function;
    std::string_view name;
    for (const json_value& member : entry.as_object()) {
      if (member.key() == "weight") {
        function.weight = read_weight(member);
      } else if (member.key() == "filter") {
        function.filter = add_filter(member);
      } else if (name.empty()) {
        name = member.key();
        function.definition = read_function(reader_, member);
      } else {
        throw error{errors::parsing,
                    "failed to parse function_score functions. already found [{}], now "
                    "encountering [{}].",
                    name, member.key()};
      }
    }
    if (name.empty() && !function.weight)
      throw error{errors::parsing,
                  "failed to parse [function_score] query. an entry in functions list is missing a "
                  "function."};
    scoring_.functions.push_back(std::move(function));
  }

  std::optional<std::size_t> add_filter(const json_value& given) {
    const std::size_t inner_hits = reader_.extras().inner_hits.size();
    query filter = reader_.read(given);
    reader_.extras().inner_hits.resize(inner_hits);  // A filter adds none.
    if (std::holds_alternative<match_all_query>(filter.node))
      return std::nullopt;
    clauses_.push_back(std::move(filter));
    return clauses_.size() - 1;
  }

  query_reader& reader_;
  std::vector<query> clauses_;
  score_functions scoring_;
  float boost_ = 1;
  /// The key of the member that gave the functions.
  std::string_view given_as_;
};

std::string name_of(const function_definition& definition) {
  if (const auto* value = std::get_if<value_function>(&definition))
    return fmt::format("field_value_factor({})", value->name);
  if (const auto* decay = std::get_if<decay_function>(&definition))
    return fmt::format("{}({})",
                       decay_function::curve_names[static_cast<std::size_t>(decay->shape)],
                       decay->field->name);
  return std::holds_alternative<random_function>(definition) ? "random_score" : "1.0";
}

}  // namespace

query read_function_score(query_reader& reader, const json_value& body) {
  function_score_parser parser{reader};
  for (const json_value& option : body)
    parser.read(option);
  return std::move(parser).finish();
}

std::string describe(const function_score_query& node) {
  std::string functions;
  for (const score_function& function : node.functions->functions) {
    functions += '{';
    if (function.filter)
      functions += fmt::format("filter({}), ", describe(node.clauses[*function.filter]));
    functions += name_of(function.definition);
    if (function.weight)
      functions += fmt::format(" * {}", java_spelling(*function.weight));
    functions += '}';
  }
  return fmt::format("function score ({}, functions: [{}])", describe(node.clauses.front()),
                     functions);
}

}  // namespace troupe
