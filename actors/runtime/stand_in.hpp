#pragma once

#include <caf/actor_config.hpp>
#include <caf/actor_proxy.hpp>
#include <caf/actor_system.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/make_actor.hpp>
#include <functional>
#include <utility>

namespace troupe {

/// An actor's address with no actor behind it. Its mail goes to a function, at once and on the
/// sender's thread, so passing a message on costs no mailbox and no turn of a loop.
class stand_in final : public caf::actor_proxy {
public:
  using handler = std::function<void(caf::mailbox_element_ptr, caf::execution_unit*)>;

  [[nodiscard]] static caf::strong_actor_ptr make(caf::actor_system& system, handler take) {
    caf::actor_config config;
    return caf::make_actor<stand_in, caf::strong_actor_ptr>(system.next_actor_id(), system.node(),
                                                            &system, config, std::move(take));
  }

  stand_in(caf::actor_config& config, handler take)
      : caf::actor_proxy(config), take_(std::move(take)) {}

  void enqueue(caf::mailbox_element_ptr mail, caf::execution_unit* loop) override {
    take_(std::move(mail), loop);
  }

  void kill_proxy(caf::execution_unit* loop, caf::error reason) override {
    cleanup(std::move(reason), loop);
  }

private:
  handler take_;
};

}  // namespace troupe
