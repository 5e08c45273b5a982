#include "engine/search/similarity.hpp"

#include <limits>

#include "engine/search/score_kernels.hpp"

namespace troupe {
namespace {

/// A norm of zero is that of a document without the field, which has no postings.
template <class OfLength>
norm_factors tabulate(OfLength of_length) noexcept {
  norm_factors all;
  for (std::size_t norm = 0; norm < all.size(); ++norm)
    all[norm] = static_cast<float>(of_length(
        std::max(1.0, static_cast<double>(decode_norm(static_cast<std::uint8_t>(norm))))));
  return all;
}

const norm_factors inverse_lengths = tabulate([](double length) { return 1 / length; });
const norm_factors inverse_roots = tabulate([](double length) { return 1 / std::sqrt(length); });

}  // namespace

void score_curve::apply(std::size_t count, float* impacts) const noexcept {
  if (is == shape::saturating) [[likely]]
    return kernels::saturate(weight, count, impacts);
  for (std::size_t i = 0; i < count; ++i)
    impacts[i] = at(impacts[i]);
}

float score_curve::impact_for(float least) const noexcept {
  if (least <= 0)
    return 0;
  if (is == shape::saturating) {
    const float safe = least - weight * rounding_margin;
    return safe < weight ? std::max(safe, 0.0F) / (weight - safe)
                         : std::numeric_limits<float>::infinity();
  }
  const float ratio = least / weight * (1 - rounding_margin);
  return is == shape::root ? ratio * ratio : ratio;
}

float classic_field_norm(std::uint8_t norm) noexcept {
  return inverse_roots[norm];
}

similarity::similarity(const similarity_options& options, std::uint64_t doc_count,
                       std::uint64_t token_count) noexcept
    : kind_(options.kind),
      parameters_(kind_ == similarity_kind::bm25 ? options.bm25 : bm25_parameters{0, 0}),
      doc_count_(doc_count),
      average_length_(
          static_cast<float>(static_cast<double>(token_count) / static_cast<double>(doc_count))),
      factors_(kind_ == similarity_kind::classic
                   ? inverse_lengths
                   : make_norm_factors(parameters_, average_length_)) {}

float similarity::idf(std::uint64_t doc_frequency) const noexcept {
  const auto all = static_cast<double>(doc_count_);
  const auto with_term = static_cast<double>(doc_frequency);
  return static_cast<float>(kind_ == similarity_kind::classic
                                ? std::log((all + 1) / (with_term + 1)) + 1
                                : std::log(1 + (all - with_term + 0.5) / (with_term + 0.5)));
}

score_curve similarity::curve(float boost, float idf) const noexcept {
  if (kind_ == similarity_kind::classic)
    return {score_curve::shape::root, boost * idf};
  return {score_curve::shape::saturating,
          kind_ == similarity_kind::boolean ? boost : boost * (1 + parameters_.k1) * idf};
}

}  // namespace troupe
