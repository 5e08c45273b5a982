#include "actors/protocol/view_pin.hpp"

#include <caf/send.hpp>

namespace troupe {

struct view_pin::context {
  context(reader_actor reader, std::uint64_t owner, std::uint32_t slot)
      : reader(std::move(reader)), owner(owner), slot(slot) {}
  context(const context&) = delete;
  context& operator=(const context&) = delete;

  ~context() {
    if (!reader)
      return;
    message_builder<schema::ReleaseRequest> request{32};
    write_id(request->initContext());
    caf::anon_send(reader, std::move(request).finish());
  }

  void write_id(schema::ContextId::Builder out) const {
    out.setOwner(owner);
    out.setSlot(slot);
  }

  reader_actor reader;
  std::uint64_t owner;
  std::uint32_t slot;
};

view_pin::view_pin(reader_actor reader, std::uint64_t owner, std::uint32_t slot)
    : context_(std::make_shared<context>(std::move(reader), owner, slot)) {}

const reader_actor& view_pin::reader() const noexcept {
  return context_->reader;
}

void view_pin::write_id(schema::ContextId::Builder out) const {
  context_->write_id(out);
}

void view_pin::forget() noexcept {
  context_->reader = nullptr;
  context_.reset();
}

}  // namespace troupe
