#include "engine/analysis/derived_analyzers.hpp"

#include <utility>

#include "engine/analysis/filters/filters.hpp"

namespace troupe {
namespace {

std::shared_ptr<const analyzer> extended(const analyzer& base, token_filter last) {
  analyzer_chain chain = base.chain();
  chain.filters.push_back(std::move(last));
  chain.is_custom = false;
  return std::make_shared<const analyzer>(std::move(chain));
}

}  // namespace

std::shared_ptr<const analyzer> with_prefixes(const std::shared_ptr<const analyzer>& base,
                                              std::uint32_t min_chars, std::uint32_t max_chars,
                                              bool keeps_term) {
  return extended(*base, edge_ngram_filter({min_chars, max_chars}, keeps_term));
}

std::shared_ptr<const analyzer> with_shingles(const std::shared_ptr<const analyzer>& base,
                                              std::uint32_t size, shingle_padding padding) {
  token_filter shingles = fixed_shingle_filter(size, std::string{padding.filler}, padding.pads_end);
  // Among stacked tokens, every path makes a shingle.
  if (base->weight() > 1)
    shingles.traits.growth = unbounded;
  return extended(*base, std::move(shingles));
}

}  // namespace troupe
