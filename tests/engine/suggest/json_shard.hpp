#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/mapping/mapping.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

/// A view of JSON documents, a segment to each call of `add`.
class json_shard {
public:
  explicit json_shard(std::string_view properties, std::string_view index_settings = "{}")
      : fields(mapping::create(settings::from_json(json_document{index_settings}.root()),
                               R"({"properties":)" + std::string{properties} + "}")) {}

  /// `deleted` are numbered within the segment.
  void add(const std::vector<std::string>& sources, const std::vector<doc_id>& deleted = {}) {
    std::deque<std::string> ids;
    std::deque<parsed_document> parsed;
    std::vector<new_document> batch;
    document_parser parser;
    for (const std::string& source : sources) {
      const std::string& id = ids.emplace_back(std::to_string(ids.size()));
      parsed.push_back(std::get<parsed_document>(parser.parse(*fields, {id, "", source})));
      batch.push_back({id, "", source, {}, &parsed.back()});
    }
    auto built = build_segment(storage_, std::to_string(segments_.size()), batch, nullptr, jobs_);
    auto gone = std::make_shared<doc_bitset>(built->doc_count());
    for (const doc_id doc : deleted)
      gone->insert(doc);
    segments_.emplace_back(built, gone);
    documents = view{segments_};
  }

private:
  fake_disk storage_;
  manual_executor jobs_;
  std::vector<live_segment> segments_;

public:
  std::shared_ptr<const mapping> fields;
  view documents;
};

}  // namespace troupe
