#include "actors/runtime/node_link.hpp"

#include <algorithm>
#include <caf/make_message.hpp>
#include <utility>

#include "actors/runtime/log.hpp"
#include "actors/runtime/stand_in.hpp"

namespace troupe {
namespace {

constexpr std::size_t frame_overhead = 128;

/// What counts against windows and queues, so that they also bound a flood of tiny messages.
constexpr std::size_t weight_of(std::size_t bytes) {
  return bytes + frame_overhead;
}

parcel pack_bounded(caf::actor_system& system, const caf::type_erased_tuple& content) {
  parcel packed = pack(system, content);
  if (packed.bytes.size() > link_limits::message_bytes)
    throw error(errors::illegal_argument, "a message of {} bytes is too large to cross nodes",
                packed.bytes.size());
  return packed;
}

}  // namespace

error no_link_to(std::string_view node_id) {
  return {errors::not_linked, "there is no link to the node [{}]", node_id};
}

node_link::node_link(const node_context& context, std::shared_ptr<const route_table> routes,
                     connection_ptr pipe, unsigned greetings, reports keeper)
    : context_(context),
      routes_(std::move(routes)),
      pipe_(std::move(pipe)),
      keeper_(std::move(keeper)),
      last_heard_(context.now()),
      greetings_left_(greetings),
      last_sent_(context.now()) {}

void node_link::listen() {
  const auto on_frame = [weak = weak_from_this()](const caf::message& content) {
    const auto self = weak.lock();
    if (!self)
      return;
    const std::lock_guard lock{self->receive_mutex_};
    if (const auto step = attempt([&] { self->receive(content); }); !step.ok())
      self->break_off(step.failure().reason());
  };
  const auto on_closed = [weak = weak_from_this()] {
    if (const auto self = weak.lock())
      self->break_off("the connection was closed");
  };
  pipe_->listen({on_frame, on_closed});
}

void node_link::open(link_id id) {
  const std::lock_guard lock{receive_mutex_};
  id_ = id;
  return_address_ = stand_in::make(
      context_.system,
      [weak = weak_from_this()](caf::mailbox_element_ptr mail, caf::execution_unit* /*loop*/) {
        if (const auto self = weak.lock(); self && mail->mid.is_response())
          self->answer(*mail);
      });
  for (const link_frame& frame : std::exchange(early_, {})) {
    if (!check_pulse())
      return;
    if (const auto step = attempt([&] { take(frame); }); !step.ok())
      break_off(step.failure().reason());
  }
}

bool node_link::check_pulse() {
  if (!is_broken_ && context_.now() - last_heard_.load() > link_patience)
    break_off(fmt::format("nothing came for {} ms", link_patience.count()));
  return !is_broken_;
}

void node_link::break_off(std::string why) {
  if (!is_broken_.exchange(true))
    keeper_.on_broken(std::move(why));
}

void node_link::close() {
  is_broken_ = true;
  {
    const std::lock_guard receiving{receive_mutex_};
    const std::lock_guard sending{send_mutex_};
    queue_.clear();
  }
  pipe_->close();
}

void node_link::fail_requests(const error& failure) {
  std::unique_lock lock{send_mutex_};
  const auto failed = std::exchange(requests_, {});
  lock.unlock();
  for (const auto& [number, request] : failed)
    refuse_request(request.asker, request.id, failure);
}

// Sending.

void node_link::send_hello(const link_frame& hello) {
  pipe_->send(caf::make_message(hello));
}

void node_link::send_heartbeat() {
  const std::lock_guard lock{send_mutex_};
  transmit(message_builder<schema::LinkFrame>{frame_overhead});
}

void node_link::show_life() {
  const std::lock_guard lock{send_mutex_};
  if (context_.now() - last_sent_ >= heartbeat_interval)
    transmit(message_builder<schema::LinkFrame>{frame_overhead});
}

void node_link::send(caf::mailbox_element_ptr mail, std::string_view node_id) {
  const bool is_request = mail->sender && mail->mid.is_request();
  const auto step = attempt([&] {
    parcel content = pack_bounded(context_.system, mail->content());
    const std::lock_guard lock{send_mutex_};
    if (!is_request)
      return enqueue({kind::NOTICE, 0, std::move(content)});
    admit_request(content.bytes.size(), node_id);
    requests_.emplace(++last_request_, open_request{std::move(mail->sender), mail->mid});
    enqueue({kind::REQUEST, last_request_, std::move(content)});
  });
  if (step.ok())
    return;
  if (is_request)
    refuse_request(mail->sender, mail->mid, step.failure());
  else
    log_error(fmt::format("cannot send to [{}]: {}", node_id, step.failure().reason()));
}

void node_link::answer(caf::mailbox_element& mail) {
  --unanswered_;
  const caf::type_erased_tuple& content = mail.content();
  auto packed = content.match_elements<caf::error>()
                    ? outcome<parcel>{from_caf_error(content.get_as<caf::error>(0))}
                    : attempt([&] { return pack_bounded(context_.system, content); });
  const std::uint64_t number = mail.mid.request_id().integer_value();
  outgoing next = packed.ok() ? outgoing{kind::ANSWER, number, std::move(packed.value())}
                              : outgoing{kind::FAILURE, number, pack_failure(packed.failure())};
  const std::lock_guard lock{send_mutex_};
  enqueue(std::move(next));
}

void node_link::admit_request(std::size_t bytes, std::string_view node_id) const {
  if (is_broken_)
    throw no_link_to(node_id);
  if (!queue_.empty() && queued_weight_ + bytes > link_limits::queue_bytes)
    throw error(errors::rejected, "{} bytes already wait to be sent to the node [{}]",
                queued_weight_, node_id);
  if (requests_.size() >= link_limits::open_requests)
    throw error(errors::rejected, "{} requests already wait for the node [{}] to answer",
                requests_.size(), node_id);
}

void node_link::enqueue(outgoing next) {
  if (queued_weight_ > 2 * link_limits::queue_bytes)
    break_off("too much waits to be sent");
  if (is_broken_)
    return;
  queued_weight_ += weight_of(next.content.bytes.size());
  queue_.push_back(std::move(next));
  fill_window();
}

void node_link::fill_window() {
  while (!queue_.empty() && sent_weight_ - confirmed_weight_ < link_limits::window_bytes) {
    outgoing& next = queue_.front();
    const std::string_view whole{next.content.bytes.data(), next.content.bytes.size()};
    const std::string_view bytes = whole.substr(next.bytes_sent, link_limits::piece_bytes);
    next.bytes_sent += bytes.size();
    sent_weight_ += weight_of(bytes.size());

    message_builder<schema::LinkFrame> frame{weight_of(bytes.size()) + next.content.type.size()};
    auto piece = frame->initPiece();
    piece.setBytes(as_data(bytes));
    if (next.bytes_sent == whole.size()) {
      piece.setIsLast(true);
      piece.setKind(next.what);
      piece.setNumber(next.number);
      piece.setType(next.content.type);
      queued_weight_ -= weight_of(whole.size());
      queue_.pop_front();
    }
    transmit(std::move(frame));
  }
}

void node_link::transmit(message_builder<schema::LinkFrame> frame) {
  if (is_broken_)
    return;
  told_weight_ = taken_weight_;
  last_sent_ = context_.now();
  frame->setTaken(taken_weight_);
  pipe_->send(caf::make_message(std::move(frame).finish()));
}

// Receiving.

void node_link::receive(const caf::message& content) {
  // After a freeze, frames wait in the socket from a node that has long since given this one up.
  if (!check_pulse())
    return;
  if (!content.match_elements<link_frame>())
    throw error{errors::illegal_argument, "something other than a frame came"};
  last_heard_ = context_.now();
  const auto& frame = content.get_as<link_frame>(0);
  if (greetings_left_ > 0) {
    --greetings_left_;
    keeper_.on_greeting(frame);
  } else if (id_ != 0) {
    take(frame);
  } else {
    early_weight_ += weight_of(byte_size(*frame));
    if (early_weight_ > 4 * link_limits::window_bytes)
      throw error{errors::illegal_argument, "more came than the window allows"};
    early_.push_back(frame);
  }
}

void node_link::take(const link_frame& frame) {
  const auto piece = frame->isPiece() ? frame->getPiece() : schema::LinkFrame::Piece::Reader{};
  const std::string_view bytes = as_view(piece.getBytes());
  {
    const std::lock_guard lock{send_mutex_};
    confirmed_weight_ = std::clamp(frame->getTaken(), confirmed_weight_, sent_weight_);
    taken_weight_ += frame->isPiece() ? weight_of(bytes.size()) : 0;
    fill_window();
    if (taken_weight_ - told_weight_ >= link_limits::window_bytes / 4)
      transmit(message_builder<schema::LinkFrame>{frame_overhead});
  }
  if (!frame->isPiece())
    return;
  if (piece.getIsLast() && unfinished_.empty())
    return deliver(piece, bytes);
  if (unfinished_.size() + bytes.size() > link_limits::message_bytes)
    throw error{errors::illegal_argument, "a message came that is too large"};
  unfinished_ += bytes;
  if (piece.getIsLast()) {
    std::string whole;
    whole.swap(unfinished_);
    deliver(piece, whole);
  }
}

void node_link::deliver(schema::LinkFrame::Piece::Reader last, std::string_view bytes) {
  if (last.getKind() == kind::ANSWER || last.getKind() == kind::FAILURE)
    return settle(last, bytes);
  const bool is_request = last.getKind() == kind::REQUEST;
  if (is_request && std::cmp_greater(++unanswered_, link_limits::open_requests))
    throw error{errors::rejected, "more requests came than may be open"};
  const caf::strong_actor_ptr sender = is_request ? return_address_ : nullptr;
  const caf::message_id id =
      caf::make_message_id(is_request ? last.getNumber() & caf::message_id::request_id_mask : 0);
  auto content = attempt([&] { return unpack(context_.system, as_view(last.getType()), bytes); });
  if (!content.ok())
    return refuse_request(sender, id, content.failure());
  routes_->deliver(caf::make_mailbox_element(sender, id, {}, std::move(content.value())), id_,
                   nullptr);
}

void node_link::settle(schema::LinkFrame::Piece::Reader last, std::string_view bytes) {
  std::unique_lock lock{send_mutex_};
  const auto settled = requests_.extract(last.getNumber());
  lock.unlock();
  if (settled.empty())
    return;
  auto content = attempt([&] {
    return last.getKind() == kind::ANSWER ? unpack(context_.system, as_view(last.getType()), bytes)
                                          : caf::make_message(to_caf_error(unpack_failure(bytes)));
  });
  const open_request& request = settled.mapped();
  if (content.ok())
    request.asker->enqueue(nullptr, request.id.response_id(), std::move(content.value()), nullptr);
  else
    refuse_request(request.asker, request.id, content.failure());
}

}  // namespace troupe
