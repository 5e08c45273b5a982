#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <future>
#include <random>
#include <semaphore>

#include "actors/cli/node.hpp"
#include "actors/gateway/http_server.hpp"
#include "actors/gateway/request_reader.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/runtime/thread_pools.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {
namespace {

std::string post_head(std::size_t length, std::string_view more = "") {
  return fmt::format(
      "POST /echo HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{}\r\n",
      length, more);
}

BOOST_AUTO_TEST_SUITE(reading)

int status_for(std::string_view bytes) {
  body_budget budget{1 << 20};
  request_reader reader{budget};
  const auto result = attempt([&] { return reader.read(bytes); });
  return result.ok() ? 200 : result.failure().status();
}

BOOST_AUTO_TEST_CASE(requests_are_the_same_however_their_bytes_are_split) {
  const std::string bytes = post_head(5) + "first" +
                            "POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                            "3\r\nsec\r\n3;x=y\r\nond\r\n0\r\nAccept: trailer\r\n\r\n"
                            "GET /c HTTP/1.1\r\n\r\n";
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random{seed};
    body_budget budget{0};
    request_reader reader{budget};
    std::string seen;
    for (std::size_t taken = 0, arrived = 0; taken < bytes.size();) {
      arrived = std::min(arrived + random() % 20, bytes.size());
      taken += reader.read(std::string_view{bytes}.substr(taken, arrived - taken));
      if (reader.has_request()) {
        const http_request whole = reader.take();
        seen += whole.target + ' ' + whole.body + whole.accept + ';';
      }
    }
    BOOST_REQUIRE_MESSAGE(seen == "/echo first;/b second;/c ;", "seed " << seed << ": " << seen);
  }
}

BOOST_AUTO_TEST_CASE(what_is_malformed_or_too_large_is_refused_at_its_head) {
  BOOST_TEST(status_for("NONSENSE\r\n\r\n") == 400);
  BOOST_TEST(status_for("GET /" + std::string(request_reader::max_head_bytes, 'a')) == 400);
  BOOST_TEST(status_for(post_head(1, "Transfer-Encoding: chunked\r\n")) == 400);
  BOOST_TEST(status_for(post_head(max_body_bytes + 1)) == 413);
  BOOST_TEST(status_for(post_head(2 << 20)) == 429);
  BOOST_TEST(status_for("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nFFFFFFF\r\n") == 413);
}

BOOST_AUTO_TEST_CASE(a_web_page_from_elsewhere_is_refused) {
  for (const std::string header : {"Host: localhost:9200", "Host: [::1]:9200", "Host: 127.0.0.1",
                                   "Origin: http://localhost:3000"})
    BOOST_TEST(status_for(post_head(0, header + "\r\n")) == 200, header);
  for (const std::string header : {"Host: example.org:9200", "Host: 127.0.0.1.example.org",
                                   "Origin: https://example.org", "Origin: null"})
    BOOST_TEST(status_for(post_head(0, header + "\r\n")) == 403, header);
}

BOOST_AUTO_TEST_SUITE_END()

class client {
public:
  explicit client(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    BOOST_REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
                  0);
  }
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  ~client() { close(socket_); }

  void say(std::string_view bytes) const {
    BOOST_REQUIRE(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
                  static_cast<ssize_t>(bytes.size()));
  }

  /// Reads until what has come ends with `end`, or the server closes.
  [[nodiscard]] std::string hear(std::string_view end = "\a") const {
    std::string heard;
    std::array<char, 1 << 16> buffer{};
    while (!heard.ends_with(end)) {
      const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
      if (size <= 0)
        break;
      heard.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return heard;
  }

private:
  int socket_;
};

std::counting_semaphore<> waits_begun{0};

/// Real loops and sockets, with endpoints that only serve to test them.
struct server_fixture {
  struct loop_config : caf::actor_system_config {
    loop_config() { use_event_loops(*this, 2); }
  };

  static router test_routes() {
    router routes;
    routes.add("POST HEAD", "/echo",
               [](const services& node, const request& in, const responder& out) {
                 node.context.jobs.submit(
                     job_kind::search, [&in, out] { out.send(200, std::string{in.body()} + '$'); });
               });
    routes.add("GET", "/now", [](const services&, const request&, const responder& out) {
      out.warn("a \"b\"\n");
      out.send(200, "now");
    });
    routes.add("GET", "/drop", [](const services&, const request&, const responder&) {});
    routes.add("GET", "/wait", [](const services&, const request&, const responder& out) {
      out.on_hang_up([out] { waits_begun.release(); });
      waits_begun.release();
    });
    return routes;
  }

  server_fixture() {
    std::promise<void> started;
    running.start([&](const outcome<done>& /*result*/) { started.set_value(); });
    started.get_future().get();
    server->start(api);
  }

  ~server_fixture() {
    server.reset();
    running.stop([](const outcome<done>& /*result*/) {});
    system.await_all_actors_done();
    pools.wait_until_idle();
  }

  fake_disk storage;
  thread_pools pools{2};
  loop_config config;
  caf::actor_system system{config};
  node running{{system, pools, storage, ".", [] { return 0; }, [] { return 4; }}, {}};
  rest_api api{running.parts(), test_routes()};
  std::optional<http_server> server{std::in_place, system, 0, 10 << 20};
};

BOOST_FIXTURE_TEST_SUITE(sockets, server_fixture)

BOOST_AUTO_TEST_CASE(pipelined_requests_are_answered_in_order_on_one_connection) {
  const client peer{server->port()};
  peer.say(post_head(3) + "one\r\n" + "HEAD /echo HTTP/1.1\r\n\r\n" + "GET /drop HTTP/1.1\r\n\r\n" +
           "GET /now HTTP/1.1\r\nConnection: close\r\n\r\n");
  const std::string heard = peer.hear();
  std::size_t at = 0;
  for (const std::string_view part : {"one$HTTP/1.1 200", "Length: 1\r\n", "\r\n\r\nHTTP/1.1 500",
                                      R"("a \"b\"%0A")", "\r\n\r\nnow"})
    BOOST_REQUIRE_MESSAGE((at = heard.find(part, at)) != std::string::npos,
                          part << " in " << heard);
}

BOOST_AUTO_TEST_CASE(a_large_body_is_invited_read_and_sent_back_whole_and_its_memory_returned) {
  const std::string body(8 << 20, 'b');
  const client peer{server->port()};
  for (int round = 0; round < 2; ++round) {
    peer.say(post_head(body.size(), "Expect: 100-continue\r\n"));
    BOOST_TEST(peer.hear("\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n");
    peer.say(body);
    BOOST_TEST(peer.hear("$").ends_with("\r\n\r\n" + body + '$'));
    pools.wait_until_idle();
  }
}

BOOST_AUTO_TEST_CASE(a_client_that_sends_all_before_it_listens_still_hears_the_refusal) {
  const std::string body(11 << 20, 'b');
  const client peer{server->port()};
  peer.say(post_head(body.size()) + body);
  BOOST_TEST(peer.hear().starts_with("HTTP/1.1 429"));
}

BOOST_AUTO_TEST_CASE(an_endpoint_learns_that_its_client_has_hung_up) {
  {
    const client peer{server->port()};
    peer.say("GET /wait HTTP/1.1\r\n\r\n");
    waits_begun.acquire();
    BOOST_TEST(!waits_begun.try_acquire());
  }
  waits_begun.acquire();
}

BOOST_AUTO_TEST_CASE(draining_closes_idle_connections_and_a_taken_port_is_named) {
  BOOST_CHECK_EXCEPTION((http_server{system, server->port()}), error, [&](const error& failure) {
    return failure.reason().starts_with(fmt::format("cannot listen on port {}", server->port()));
  });
  const client peer{server->port()};
  peer.say("GET /now HTTP/1.1\r\n\r\n");
  BOOST_TEST(peer.hear("now").starts_with("HTTP/1.1 200"));
  server->drain(std::chrono::minutes{1});
  BOOST_TEST(peer.hear().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
