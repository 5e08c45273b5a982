#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/segment_builder.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/query/query_parser.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

/// A view of some JSON documents, whose ids are their numbers.
class indexed_documents {
public:
  using sources = std::vector<std::string>;

  indexed_documents(std::string_view mappings, const std::vector<sources>& segments,
                    const settings& index_settings = {})
      : fields(mapping::create(index_settings, mappings)) {
    std::vector<live_segment> built;
    std::deque<std::string> ids;
    for (const sources& segment : segments) {
      std::deque<parsed_document> parsed;
      std::vector<new_document> added;
      for (const std::string& source : segment) {
        const std::string& id = ids.emplace_back(std::to_string(ids.size()));
        parsed.push_back(
            std::get<parsed_document>(document_parser{}.parse(*fields, {id, {}, source})));
        added.push_back({id, {}, source, {0, 1, 1}, &parsed.back()});
      }
      built.emplace_back(build_segment(storage_, ids.back(), added, nullptr, jobs_));
    }
    documents = view{std::move(built)};
  }

  [[nodiscard]] query parse(std::string_view json) const {
    return parse_query(json_document{json}.root(), *fields, context);
  }

private:
  fake_disk storage_;
  manual_executor jobs_;

public:
  std::shared_ptr<const mapping> fields;
  view documents;
  query_context context{.index_name = "i"};
};

}  // namespace troupe
