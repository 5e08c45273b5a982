#pragma once

#include <memory>
#include <string_view>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

class stage_catalog;

/// What `index.analysis.*` defines, beside all that is built in. Any thread may call.
class index_analysis {
public:
  /// Throws a 400 for a definition that is invalid or names an unknown part.
  explicit index_analysis(const settings& index_settings = {});

  /// Null if there is none of that name. `default` is `standard` unless the index defines it.
  [[nodiscard]] std::shared_ptr<const analyzer> find_analyzer(std::string_view name) const;
  /// A normalizer makes exactly one token of any text.
  [[nodiscard]] std::shared_ptr<const analyzer> find_normalizer(std::string_view name) const;

  /// For assembling an analyzer that the index does not define.
  [[nodiscard]] const stage_catalog& stages() const noexcept;

private:
  struct definitions;
  std::shared_ptr<const definitions> defined_;
};

}  // namespace troupe
