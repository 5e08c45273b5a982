#include "engine/index/view.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/index/format/kernels.hpp"

namespace troupe {

live_segment::live_segment(std::shared_ptr<const segment> data,
                           std::shared_ptr<const doc_bitset> deleted)
    : data_(std::move(data)),
      deleted_(std::move(deleted)),
      hidden_(data_->nested()),
      deleted_count_(deleted_ ? deleted_->count() : 0) {
  if (deleted_count_ > 0 && hidden_) {
    auto both = std::make_shared<doc_bitset>(*hidden_);
    kernels::unite(both->words(), deleted_->words().data());
    hidden_ = std::move(both);
  } else if (deleted_count_ > 0) {
    hidden_ = deleted_;
  }
  visible_count_ = data_->doc_count() - (hidden_ ? hidden_->count() : 0);
}

view::view(std::vector<live_segment> segments) : segments_(std::move(segments)), bases_{0} {
  for (const live_segment& each : segments_) {
    if (each.data().doc_count() >= no_doc - bases_.back())
      throw error{errors::illegal_argument, "a shard can hold at most [{}] documents", no_doc - 1};
    bases_.push_back(bases_.back() + each.data().doc_count());
  }
}

view::location view::locate(doc_id doc) const noexcept {
  const auto base = std::upper_bound(bases_.begin(), bases_.end(), doc) - 1;
  return {segments_[static_cast<std::size_t>(base - bases_.begin())], doc - *base};
}

}  // namespace troupe
