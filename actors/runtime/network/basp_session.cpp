#include "actors/runtime/network/basp_session.hpp"

#include <caf/actor_registry.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/defaults.hpp>
#include <caf/io/basp/instance.hpp>
#include <caf/io/basp/version.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/scoped_execution_unit.hpp>

#include "actors/runtime/parcel.hpp"
#include "actors/runtime/stand_in.hpp"

namespace troupe {
namespace {

namespace basp = caf::io::basp;

constexpr std::size_t handshake_limit = 1024;
/// BASP wants a receiver to be named. The other end pays the name no heed.
constexpr caf::actor_id other_end = 1;

error violation(std::string_view what) {
  return {errors::illegal_argument, "the other end does not speak Troupe's protocol: {}", what};
}

/// An instance asks its broker only for the actor system.
caf::io::abstract_broker* idle_broker(caf::actor_system& system) {
  return caf::actor_cast<caf::io::basp_broker*>(
      system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP")));
}

}  // namespace

void use_remoting(caf::actor_system_config& config) {
  config.set("middleman.manual-multiplexing", true);
  config.set("middleman.attach-utility-actors", true);
  config.set("middleman.workers", 0);
  config.load<caf::io::middleman>();
}

class basp_session::engine final : caf::proxy_registry::backend, basp::instance::callee {
public:
  engine(caf::actor_system& system, bool is_dialler, std::function<void(caf::message)> on_frame)
      : callee(system, *this),
        system_(system),
        is_dialler_(is_dialler),
        on_frame_(std::move(on_frame)),
        end_(stand_in::make(system,
                            [this](caf::mailbox_element_ptr mail, caf::execution_unit* /*loop*/) {
                              arrived_ = mail->move_content_to_message();
                            })) {
    system.registry().put(end_->id(), end_);
    if (!is_dialler)
      write_server_handshake();
  }

  ~engine() override { system_.registry().erase(end_->id()); }

  [[nodiscard]] bool is_open() const noexcept { return peer_ != caf::none; }
  std::vector<char>& output() noexcept { return output_; }

  std::size_t read(std::string_view bytes) {
    const std::size_t wanted = has_header_ ? header_.payload_len : basp::header_size;
    const std::string_view part = bytes.substr(0, wanted - input_.size());
    input_.insert(input_.end(), part.begin(), part.end());
    if (input_.size() == wanted) {
      has_header_ ? take_payload() : take_header();
      has_header_ = !has_header_;
      input_.clear();
    }
    return part.size();
  }

  void write(const caf::message& frame) {
    instance_.dispatch(&unit_, nullptr, {}, peer_, other_end, 0, caf::make_message_id(), frame);
  }

private:
  /// BASP hangs up on its own process, but a cluster may be its own remote. So the end that answers
  /// goes by a name that is no process's.
  void write_server_handshake() {
    caf::node_id::default_data::host_id_type host{};
    host.fill(1);
    caf::node_id name = caf::make_node_id(1, host);
    auto payload = caf::make_callback([&](caf::serializer& out) -> caf::error {
      return out(name, caf::defaults::middleman::app_identifiers, other_end,
                 std::set<std::string>{});
    });
    basp::header header{basp::message_type::server_handshake, 0, 0, basp::version, 0, 0};
    basp::instance::write(&unit_, output_, header, &payload);
  }

  void take_header() {
    const auto handshake =
        is_dialler_ ? basp::message_type::server_handshake : basp::message_type::client_handshake;
    caf::binary_deserializer in{&unit_, input_};
    if (in(header_) || !basp::valid(header_) ||
        header_.operation != (is_open() ? basp::message_type::direct_message : handshake))
      throw violation("an unexpected header came");
    if (header_.payload_len == 0 ||
        header_.payload_len > (is_open() ? frame_limit : handshake_limit))
      throw violation(fmt::format("a frame claims {} bytes", header_.payload_len));
  }

  void take_payload() {
    const bool is_frame = is_open();
    if (is_frame) {
      check_frame_type();
      header_ = {basp::message_type::direct_message, 0, header_.payload_len, 0, 0, end_->id()};
    }
    if (basp::requires_shutdown(instance_.handle(&unit_, {}, header_, &input_)) || !is_open())
      throw violation("the handshake failed");
    // BASP drops what it cannot decode, which would leave a gap in what arrives.
    if (is_frame && arrived_.empty())
      throw violation("a frame is malformed");
    if (is_frame)
      on_frame_(std::exchange(arrived_, {}));
  }

  void check_frame_type() {
    constexpr std::string_view tuple_of = "@<>+";
    caf::binary_deserializer in{&unit_, input_};
    std::size_t forwarding_stages = 0;
    std::uint16_t builtin_type = 0;
    std::string type;
    if (in.begin_sequence(forwarding_stages) || forwarding_stages != 0 ||
        in.begin_object(builtin_type, type) || !type.starts_with(tuple_of) ||
        !is_own_message_type(system_, type.substr(tuple_of.size())))
      throw violation("a frame is of an unknown type");
  }

  // What the instance asks of its owner. No actor of the peer ever gets a proxy here.

  caf::strong_actor_ptr make_proxy(caf::node_id /*node*/, caf::actor_id /*actor*/) override {
    return nullptr;
  }
  void learned_new_node_directly(const caf::node_id& node, bool /*was_known*/) override {
    peer_ = node;
  }
  buffer_type& get_buffer(caf::io::connection_handle /*connection*/) override { return output_; }
  caf::execution_unit* current_execution_unit() override { return &unit_; }
  caf::strong_actor_ptr this_actor() override { return end_; }
  void set_last_hop(caf::node_id* /*node*/) override {}
  void finalize_handshake(const caf::node_id& /*node*/, caf::actor_id /*actor*/,
                          std::set<std::string>& /*interface*/) override {}
  void purge_state(const caf::node_id& /*node*/) override {}
  void proxy_announced(const caf::node_id& /*node*/, caf::actor_id /*actor*/) override {}
  void learned_new_node_indirectly(const caf::node_id& /*node*/) override {}
  void handle_heartbeat() override {}
  void flush(caf::io::connection_handle /*connection*/) override {}

  caf::actor_system& system_;
  bool is_dialler_;
  std::function<void(caf::message)> on_frame_;
  caf::strong_actor_ptr end_;
  caf::scoped_execution_unit unit_{&system_};
  basp::instance instance_{idle_broker(system_), *this};
  caf::node_id peer_;

  basp::header header_{};
  bool has_header_ = false;
  std::vector<char> input_;
  caf::message arrived_;
  std::vector<char> output_;
};

basp_session::basp_session(caf::actor_system& system, bool is_dialler,
                           std::function<void(caf::message)> on_frame)
    : engine_(std::make_unique<engine>(system, is_dialler, std::move(on_frame))) {}

basp_session::~basp_session() = default;

bool basp_session::is_open() const noexcept {
  return engine_->is_open();
}

std::size_t basp_session::read(std::string_view bytes) {
  return engine_->read(bytes);
}

void basp_session::write(const caf::message& frame) {
  engine_->write(frame);
}

std::vector<char>& basp_session::output() noexcept {
  return engine_->output();
}

}  // namespace troupe
