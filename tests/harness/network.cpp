#include "tests/harness/network.hpp"

#include <algorithm>
#include <caf/actor_config.hpp>
#include <caf/actor_proxy.hpp>
#include <caf/actor_system.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/make_actor.hpp>

#include "actors/runtime/wire.hpp"

namespace troupe {

/// Stands for an actor as a remote proxy does, and hands its mail to the network.
class network::tap_actor final : public caf::actor_proxy {
public:
  tap_actor(caf::actor_config& config, network& owner, std::size_t node, bool takes_answers,
            caf::strong_actor_ptr receiver)
      : caf::actor_proxy(config),
        owner_(owner),
        node_(node),
        takes_answers_(takes_answers),
        receiver_(std::move(receiver)) {}

  void enqueue(caf::mailbox_element_ptr mail, caf::execution_unit* /*loop*/) override {
    const letter written{node_, takes_answers_, mail->move_content_to_message()};
    owner_.history_.push_back(written);
    owner_.transit_.push_back({written, std::move(mail->sender), receiver_, mail->mid});
  }

  void kill_proxy(caf::execution_unit* loop, caf::error reason) override {
    cleanup(std::move(reason), loop);
  }

private:
  network& owner_;
  std::size_t node_;
  bool takes_answers_;
  caf::strong_actor_ptr receiver_;
};

caf::strong_actor_ptr network::tap(std::size_t node, bool takes_answers,
                                   caf::strong_actor_ptr receiver) {
  caf::actor_system& system = *receiver->home_system;
  caf::actor_config config;
  return caf::make_actor<tap_actor, caf::strong_actor_ptr>(system.next_actor_id(), system.node(),
                                                           &system, config, *this, node,
                                                           takes_answers, std::move(receiver));
}

std::size_t network::pick(std::mt19937_64& random) const {
  const std::size_t drawn = random() % transit_.size();
  if (peek(drawn).is_answer)
    return drawn;
  const auto oldest = std::ranges::find_if(transit_, [&](const envelope& other) {
    return !other.written.is_answer && other.written.node == peek(drawn).node;
  });
  return static_cast<std::size_t>(oldest - transit_.begin());
}

network::envelope network::take(std::size_t number) {
  envelope taken = std::move(transit_.at(number));
  transit_.erase(transit_.begin() + static_cast<std::ptrdiff_t>(number));
  return taken;
}

void network::deliver(std::size_t number) {
  envelope mail = take(number);
  if (mail.id.is_request())
    mail.from = tap(mail.written.node, true, std::move(mail.from));
  mail.to->enqueue(std::move(mail.from), mail.id, std::move(mail.written.content), nullptr);
}

void network::drop(std::size_t number) {
  std::ignore = take(number);
}

void network::fail(std::size_t number, const error& failure) {
  const envelope mail = take(number);
  const caf::message content = caf::make_message(to_caf_error(failure));
  if (mail.written.is_answer)
    mail.to->enqueue(mail.from, mail.id, content, nullptr);
  else if (mail.id.is_request())
    mail.from->enqueue(mail.to, mail.id.response_id(), content, nullptr);
}

void network::clear() {
  transit_.clear();
  history_.clear();
}

}  // namespace troupe
