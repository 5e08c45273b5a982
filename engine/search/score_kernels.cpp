#include "engine/search/score_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/search/score_kernels.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace troupe::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void saturate(float weight, std::size_t count, float* impacts) {
  const hn::CappedTag<float, 8> tag;
  const auto weights = hn::Set(tag, weight);
  const auto ones = hn::Set(tag, 1.0F);
  hn::StoreU(ones, tag, impacts + count);  // Stray bits could be a slow subnormal number.
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag))
    hn::StoreU(weights - weights / (ones + hn::LoadU(tag, impacts + i)), tag, impacts + i);
}

std::size_t select_frequent(const std::uint32_t* frequencies, std::size_t first, std::size_t end,
                            std::uint32_t least, std::uint32_t* places) {
  const hn::CappedTag<std::uint32_t, 8> tag;
  const auto too_few = hn::Set(tag, least - 1);
  const auto limit = hn::Set(tag, static_cast<std::uint32_t>(end));
  auto next = hn::Iota(tag, 0) + hn::Set(tag, static_cast<std::uint32_t>(first));
  std::size_t count = 0;
  for (std::size_t i = first; i < end; i += hn::Lanes(tag)) {
    const auto wanted = hn::And(hn::LoadU(tag, frequencies + i) > too_few, next < limit);
    count += hn::CompressStore(next, wanted, tag, places + count);
    next += hn::Set(tag, static_cast<std::uint32_t>(hn::Lanes(tag)));
  }
  return count;
}

}  // namespace troupe::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe::kernels {

HWY_EXPORT(saturate);
void saturate(float weight, std::size_t count, float* impacts) noexcept {
  HWY_DYNAMIC_DISPATCH(saturate)(weight, count, impacts);
}

HWY_EXPORT(select_frequent);
std::size_t select_frequent(const std::uint32_t* frequencies, std::size_t first, std::size_t end,
                            std::uint32_t least, std::uint32_t* places) noexcept {
  return HWY_DYNAMIC_DISPATCH(select_frequent)(frequencies, first, end, least, places);
}

}  // namespace troupe::kernels
#endif
