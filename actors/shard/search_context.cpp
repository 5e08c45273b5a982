#include "actors/shard/search_context.hpp"

#include "actors/shard/held_views.hpp"

namespace troupe {

search_context::turn::turn(search_context& context) : context_(context) {
  if (context.held && context.held->scroll) {
    scroll_lock_ = std::unique_lock{context.held->scroll_mutex, std::try_to_lock};
    if (!scroll_lock_.owns_lock())
      throw error{errors::rejected, "the scroll is busy with another request"};
  }
  if (context.is_profiled)
    began_ = context.node.now();
}

search_context::turn::~turn() {
  if (context_.is_profiled)
    context_.busy += context_.node.now() - began_;
}

void search_context::begin(const parsed_search& wanted, searchable_shard shard,
                           const message<schema::Target>& target) {
  is_profiled = target->getIsProfiled();
  const turn timed{*this};
  search = std::make_shared<shard_search>(wanted, std::move(shard), target);
}

void search_context::begin(const parsed_search& wanted, std::shared_ptr<held_shard> shard,
                           const message<schema::Target>& target) {
  held = std::move(shard);
  if (held->scroll)
    search = held->scroll;
  else
    begin(wanted, held->shard, target);
}

}  // namespace troupe
