#include <boost/test/unit_test.hpp>
#include <caf/binary_serializer.hpp>
#include <caf/io/basp/header.hpp>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <mutex>

#include "actors/runtime/network/basp_session.hpp"
#include "actors/runtime/network/certificates.hpp"
#include "actors/runtime/network/tcp_transport.hpp"
#include "actors/runtime/scheduler.hpp"
#include "tests/actors/runtime/link_fixtures.hpp"
#include "tests/support/temporary_directory.hpp"

namespace troupe {
namespace {

namespace basp = caf::io::basp;

/// Takes values from the loops to the test's thread.
template <class T>
class inbox {
public:
  [[nodiscard]] auto filler() const {
    return [own = parts_](T value) {
      const std::lock_guard lock{own->mutex};
      own->values.push_back(std::move(value));
      own->filled.notify_one();
    };
  }

  T take() const {
    std::unique_lock lock{parts_->mutex};
    if (!parts_->filled.wait_for(lock, std::chrono::seconds{30},
                                 [this] { return !parts_->values.empty(); }))
      throw std::runtime_error{"nothing came"};
    T value = std::move(parts_->values.front());
    parts_->values.pop_front();
    return value;
  }

private:
  struct parts {
    std::mutex mutex;
    std::condition_variable filled;
    std::deque<T> values;
  };
  std::shared_ptr<parts> parts_ = std::make_shared<parts>();
};

inbox<std::string> hear(connection& end) {
  inbox<std::string> heard;
  end.listen({[fill = heard.filler()](caf::message frame) { fill(text_of(frame.get_as<note>(0))); },
              [fill = heard.filler()] { fill("closed"); }});
  return heard;
}

outcome<connection_ptr> dial(transport& from, const std::string& address) {
  const inbox<outcome<connection_ptr>> dialled;
  from.dial(address, dialled.filler());
  return dialled.take();
}

bool mentions(const error& failure, std::string_view text) {
  BOOST_TEST_INFO(failure.reason());
  return failure.reason().find(text) != std::string::npos;
}

struct sockets {
  struct remoting_config : caf::actor_system_config {
    remoting_config() {
      use_event_loops(*this, 2);
      use_remoting(*this);
      add_note_messages(*this);
    }
  };

  std::unique_ptr<transport> listener(const tls_files& tls = {}) {
    auto made = make_tcp_transport(system, {host_port{"127.0.0.1", 0}, {}, tls});
    made->accept(accepted.filler());
    return made;
  }

  std::unique_ptr<transport> dialler(const tls_files& tls = {}) {
    return make_tcp_transport(system, {std::nullopt, {}, tls});
  }

  std::string file_of(const std::string& text) {
    std::string path = fmt::format("{}/{}.pem", folder.path(), ++files);
    std::ofstream{path} << text;
    return path;
  }

  tls_files files_for(const credential& signer, const credential& trusted,
                      const std::string& host = "127.0.0.1", int days = 1) {
    const credential own = make_node_credential(signer, "node", {host}, days);
    return {{file_of(trusted.certificate)}, file_of(own.certificate), file_of(own.key)};
  }

  void check_conversation(transport& from, const transport& to) const {
    const connection_ptr near = dial(from, to.address()).value();
    const std::string large(500'000, 'x');
    for (const std::string& text : {std::string{"one"}, large, std::string{"two"}})
      near->send(caf::make_message(make_note(text)));
    const connection_ptr far = accepted.take();
    const auto at_far = hear(*far);
    BOOST_TEST(at_far.take() == "one");
    BOOST_TEST((at_far.take() == large));
    BOOST_TEST(at_far.take() == "two");

    const auto at_near = hear(*near);
    far->send(caf::make_message(make_note("back")));
    BOOST_TEST(at_near.take() == "back");
    far->close();
    BOOST_TEST(at_near.take() == "closed");
  }

  remoting_config config;
  caf::actor_system system{config};
  inbox<connection_ptr> accepted;
  temporary_directory folder;
  int files = 0;
  credential ours = make_authority("troupe", 1);
  credential theirs = make_authority("troupe", 1);
};

BOOST_FIXTURE_TEST_SUITE(the_tcp_transport, sockets)

BOOST_AUTO_TEST_CASE(carries_frames_in_order_on_loopback) {
  check_conversation(*dialler(), *listener());
}

BOOST_AUTO_TEST_CASE(carries_frames_under_tls_between_clusters_that_trust_each_other) {
  check_conversation(*dialler(files_for(ours, ours)), *listener(files_for(ours, ours)));
  check_conversation(*dialler(files_for(theirs, ours)), *listener(files_for(ours, theirs)));
}

BOOST_AUTO_TEST_CASE(refuses_foreign_certificates_either_way_and_keeps_its_connections) {
  const auto door = listener(files_for(ours, ours));
  const connection_ptr near = dial(*dialler(files_for(ours, ours)), door->address()).value();
  const connection_ptr far = accepted.take();

  BOOST_TEST(!dial(*dialler(files_for(theirs, ours)), door->address()).ok());
  BOOST_TEST(mentions(dial(*dialler(files_for(ours, theirs)), door->address()).failure(),
                      "its certificate is refused"));
  BOOST_TEST(!dial(*dialler(files_for(ours, ours, "127.0.0.1", -1)), door->address()).ok());

  near->send(caf::make_message(make_note("still here")));
  BOOST_TEST(hear(*far).take() == "still here");
}

BOOST_AUTO_TEST_CASE(refuses_a_certificate_for_another_host_than_was_dialled) {
  const auto door = listener(files_for(ours, ours));
  const host_port by_name{"localhost", host_port::parse(door->address()).port};
  BOOST_TEST(mentions(dial(*dialler(files_for(ours, ours)), by_name.text()).failure(), "mismatch"));
}

BOOST_AUTO_TEST_CASE(says_what_is_wrong_with_its_options) {
  const auto refusal = [&](const tcp_options& options) {
    return error{attempt([&] { return make_tcp_transport(system, options); }).failure()};
  };
  const host_port loopback{"127.0.0.1", 0};
  BOOST_TEST(mentions(refusal({host_port{"0.0.0.0", 0}, "127.0.0.1", {}}), "need TLS"));
  BOOST_TEST(mentions(refusal({loopback, "192.0.2.1", {}}), "need TLS"));
  BOOST_TEST(mentions(refusal({loopback, {}, files_for(ours, ours, "other")}), "does not name"));
  tls_files mixed = files_for(ours, ours);
  mixed.key = files_for(ours, ours).key;
  BOOST_TEST(mentions(refusal({loopback, {}, mixed}), mixed.key));
}

BOOST_AUTO_TEST_CASE(dials_nothing_but_loopback_without_tls) {
  // Not loopback by the rule, though a dial that got through would reach only this listener.
  const auto door = listener();
  const host_port elsewhere{"0.0.0.0", host_port::parse(door->address()).port};
  BOOST_TEST(mentions(dial(*dialler(), elsewhere.text()).failure(), "needs TLS"));
}

BOOST_AUTO_TEST_SUITE_END()

/// Two sessions that have shaken hands, with the test as the wire between them.
struct sessions : sockets {
  sessions() {
    carry(answering, dialling);
    carry(dialling, answering);
  }

  static void feed(basp_session& to, const std::vector<char>& bytes) {
    for (std::string_view rest{bytes.data(), bytes.size()}; !rest.empty();)
      rest.remove_prefix(to.read(rest.substr(0, 7)));
  }

  static void carry(basp_session& from, basp_session& to) {
    feed(to, std::exchange(from.output(), {}));
  }

  /// Sends a note under a header of the test's own.
  void send_under(basp::header header) {
    dialling.write(caf::make_message(make_note("one")));
    if (header.payload_len == 0)
      header.payload_len = dialling.output().size() - basp::header_size;
    caf::binary_serializer out{system, dialling.output()};
    out.seek(0);
    BOOST_REQUIRE(!out(header));
    carry(dialling, answering);
  }

  std::vector<caf::message> frames;
  basp_session dialling{system, true, {}};
  basp_session answering{system, false, [this](caf::message frame) { frames.push_back(frame); }};
};

BOOST_FIXTURE_TEST_SUITE(a_basp_session, sessions)

BOOST_AUTO_TEST_CASE(delivers_to_its_own_end_whatever_actor_is_named) {
  send_under({basp::message_type::direct_message, basp::header::named_receiver_flag, 0, 5, 9,
              static_cast<std::uint64_t>(caf::atom("SpawnServ"))});
  BOOST_TEST(text_of(frames.at(0).get_as<note>(0)) == "one");
}

BOOST_AUTO_TEST_CASE(routes_nothing) {
  BOOST_CHECK_THROW(send_under({basp::message_type::routed_message, 0, 0, 0, 1, 1}), error);
}

BOOST_AUTO_TEST_CASE(refuses_a_frame_above_the_cap) {
  BOOST_CHECK_THROW(send_under({basp::message_type::direct_message, 0, 1U << 30, 0, 0, 1}), error);
}

BOOST_AUTO_TEST_CASE(refuses_a_frame_that_is_cut_short) {
  BOOST_CHECK_THROW(send_under({basp::message_type::direct_message, 0, 20, 0, 0, 1}), error);
}

BOOST_AUTO_TEST_CASE(refuses_cafs_own_types) {
  dialling.write(caf::make_message(std::string{"text"}));
  BOOST_CHECK_THROW(carry(dialling, answering), error);
}

BOOST_AUTO_TEST_CASE(refuses_a_frame_before_the_handshake) {
  basp_session fresh{system, false, {}};
  dialling.write(caf::make_message(make_note("one")));
  BOOST_CHECK_THROW(carry(dialling, fresh), error);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(an_address_is_a_host_and_a_port) {
  for (const char* text : {"node-1.example:9300", "10.0.0.1:1", "[::1]:65535"})
    BOOST_TEST(host_port::parse(text).text() == text);
  BOOST_TEST(host_port::parse("[::1]", 80).text() == "[::1]:80");
  for (const char* text : {"", "a", ":1", "a:", "a:0", "a:65536", "a:1x", "::1:5", "[::1", "a/b:1"})
    BOOST_CHECK_THROW(std::ignore = host_port::parse(text), error);
}

}  // namespace
}  // namespace troupe
