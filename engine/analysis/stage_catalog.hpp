#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/analysis/index_analysis.hpp"
#include "engine/analysis/stages.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

/// The stages or analyzers of one kind, by name: those that an index defines, then the built-in.
template <class Part>
class part_catalog {
public:
  /// Makes a part from its `type` and options. Throws a 400 that names `name` if it cannot.
  [[nodiscard]] static std::shared_ptr<const Part> make(std::string_view name,
                                                        const settings& definition);

  void add(std::string name, std::shared_ptr<const Part> part) {
    defined_.emplace(std::move(name), std::move(part));
  }

  /// Null if there is none of that name.
  [[nodiscard]] std::shared_ptr<const Part> find(std::string_view name) const;

private:
  std::map<std::string, std::shared_ptr<const Part>, std::less<>> defined_;
};

/// What `index.analysis.*` defines, beside all that is built in. Any thread may call.
class stage_catalog {
public:
  /// Throws a 400 for a definition that is invalid or names an unknown part.
  explicit stage_catalog(const settings& index_settings = {});

  [[nodiscard]] const part_catalog<char_filter>& char_filters() const noexcept {
    return char_filters_;
  }
  [[nodiscard]] const part_catalog<tokenizer>& tokenizers() const noexcept { return tokenizers_; }
  [[nodiscard]] const part_catalog<token_filter>& token_filters() const noexcept {
    return token_filters_;
  }

  /// Null if there is none of that name. `default` is `standard` unless the index defines it.
  [[nodiscard]] std::shared_ptr<const analyzer> find_analyzer(std::string_view name) const {
    return analyzers_.find(name);
  }
  [[nodiscard]] std::shared_ptr<const analyzer> find_normalizer(std::string_view name) const;

private:
  [[nodiscard]] std::shared_ptr<const analyzer> make_analyzer(std::string_view name,
                                                              const settings& definition) const;
  [[nodiscard]] std::shared_ptr<const analyzer> make_normalizer(std::string_view name,
                                                                const settings& definition) const;
  [[nodiscard]] std::shared_ptr<const analyzer> make_chain(
      std::string_view owner, const settings& definition,
      std::shared_ptr<const tokenizer> splitter) const;

  part_catalog<char_filter> char_filters_;
  part_catalog<tokenizer> tokenizers_;
  part_catalog<token_filter> token_filters_;
  part_catalog<analyzer> analyzers_;
  std::map<std::string, std::shared_ptr<const analyzer>, std::less<>> normalizers_;
};

}  // namespace troupe
