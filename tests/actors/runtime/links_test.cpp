#include <boost/test/unit_test.hpp>
#include <optional>

#include "actors/runtime/link_hello.hpp"
#include "tests/actors/runtime/held_network.hpp"
#include "tests/actors/runtime/link_fixtures.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using texts = std::vector<std::string>;
using boost::test_tools::per_element;

constexpr std::size_t megabyte = std::size_t{1} << 20;

/// Echoes notes, but for "keep", which it never answers, and "refuse".
struct linked_node {
  linked_node(const node_context& context, held_network& network, const link_end& self,
              link_policy policy = link_policy::mesh)
      : door(network, self.address), peers(context, &door, policy) {
    const note_actor taker =
        spawn_note_taker(context.system, [this](note& asked, const reply<note>& out) {
          const std::string text = text_of(asked);
          if (text == "refuse")
            throw error{errors::index_not_found, "no"}
                .with("index", "i")
                .caused_by({errors::io, "deeper"});
          text == "keep" ? kept.push_back(out) : out.deliver(asked);
        });
    peers.route<note>([this, taker](const note& asked, link_id from) {
      history.push_back(fmt::format("{} by {}", text_of(asked).substr(0, 10), from));
      return note_actor{taker};
    });
    peers.subscribe([this](const link_event& event) {
      history.push_back(fmt::format("{} {} {}", event.is_made ? "made" : "lost", event.link,
                                    event.other.node_id));
    });
    peers.start(self);
  }

  awaited<note> send(std::string_view node_id, const std::string& text) const {
    awaited<note> answer;
    ask(peers.to<note_actor>(node_id), make_note(text), answer.next());
    return answer;
  }

  held_network::port door;
  texts history;
  std::vector<reply<note>> kept;
  links peers;
};

link_end end_of(const std::string& name, std::uint64_t run = 1) {
  return {"cluster", name, run, name + ":1"};
}

struct bare_network : stepped_system {
  bare_network() { add_note_messages(config); }

  void flow() {
    do
      run_actors();
    while (network.step());
  }

  void pass(std::chrono::milliseconds time) {
    for (; time > 0ms; time -= 10ms) {
      advance(10ms);
      flow();
    }
  }

  held_network network;
};

struct two_nodes : bare_network {
  two_nodes() {
    a.peers.set_peers({end_of("b")});
    b->peers.set_peers({end_of("a")});
    flow();
  }

  held_network::end& at_a() { return *network.diallers.back(); }
  held_network::end& at_b() { return *network.answerers.back(); }

  linked_node a{context, network, end_of("a")};
  std::optional<linked_node> b{std::in_place, context, network, end_of("b")};
};

BOOST_FIXTURE_TEST_SUITE(two_linked_nodes, two_nodes)

BOOST_AUTO_TEST_CASE(answer_each_other_over_one_connection) {
  const auto there = a.send("b", "one");
  const auto back = b->send("a", "two");
  flow();
  BOOST_TEST(text_of(there.result().value()) == "one");
  BOOST_TEST(text_of(back.result().value()) == "two");
  BOOST_TEST(network.dials == 1);
  BOOST_TEST(b->history == (texts{"made 1 a", "one by 1"}), per_element());
}

BOOST_AUTO_TEST_CASE(pass_on_an_error_intact) {
  const auto answer = a.send("b", "refuse");
  flow();
  const error& failure = answer.result().failure();
  BOOST_TEST(failure.is(errors::index_not_found));
  BOOST_TEST(failure.status() == 404);
  BOOST_TEST(failure.details().at(0).second == "i");
  BOOST_TEST(failure.cause()->reason() == "deeper");
}

BOOST_AUTO_TEST_CASE(refuse_what_is_not_registered_or_has_no_route_and_stay_linked) {
  const awaited<done> unrouted;
  const awaited<int> unregistered;
  ask(a.peers.to<caf::typed_actor<caf::replies_to<done>::with<done>>>("b"), done{},
      unrouted.next());
  ask(a.peers.to<caf::typed_actor<caf::replies_to<int>::with<int>>>("b"), 1, unregistered.next());
  flow();
  BOOST_TEST(unrouted.result().failure().is(errors::illegal_argument));
  BOOST_TEST(unregistered.result().failure().is(errors::internal));
  BOOST_TEST(a.peers.is_linked("b"));
}

BOOST_AUTO_TEST_CASE(stay_linked_while_idle) {
  pass(20s);
  BOOST_TEST(a.history == texts{"made 1 b"}, per_element());
}

BOOST_AUTO_TEST_CASE(fail_open_requests_when_one_ends_and_relink_soon_after_it_returns) {
  const auto old_handle = a.peers.to<note_actor>("b");
  const auto open = a.send("b", "keep");
  flow();
  b.reset();
  flow();
  BOOST_TEST(open.result().failure().is(errors::link_lost));
  const auto early = a.send("b", "early");
  pass(5s);
  BOOST_TEST(early.result().failure().is(errors::not_linked));

  b.emplace(context, network, end_of("b", 2));
  pass(100ms);
  const awaited<note> late;
  ask(old_handle, make_note("late"), late.next());
  flow();
  BOOST_TEST(late.result().ok());
  BOOST_TEST(a.history == (texts{"made 1 b", "lost 1 b", "made 2 b"}), per_element());
}

BOOST_AUTO_TEST_CASE(give_up_a_silent_link) {
  at_a().is_held = true;
  const auto open = a.send("b", "one");
  pass(link_patience);
  BOOST_TEST(!open.ready());
  pass(100ms);
  BOOST_TEST(open.result().failure().is(errors::link_lost));
}

BOOST_AUTO_TEST_CASE(deliver_nothing_that_waited_through_a_freeze) {
  a.send("b", "stale");
  scheduler.clock().advance_time(link_patience + 1ms);
  BOOST_TEST(at_b().step());  // Before any timer has had its turn.
  BOOST_TEST(!b->peers.is_linked("a"));
  flow();
  BOOST_TEST(b->history == (texts{"made 1 a", "lost 1 a"}), per_element());
}

BOOST_AUTO_TEST_CASE(deliver_nothing_from_an_old_link_after_a_new_one) {
  held_network::end& old = at_b();
  old.is_held = true;
  a.send("b", "old");
  at_a().listener.on_closed();
  pass(50ms);
  a.send("b", "new");
  flow();
  old.listener.on_frame(old.coming.back());
  flow();
  BOOST_TEST(b->history == (texts{"made 1 a", "lost 1 a", "made 2 a", "new by 2"}), per_element());
}

BOOST_AUTO_TEST_CASE(send_a_large_message_in_pieces_within_the_window_and_in_order) {
  std::string large(20 * megabyte, 'x');
  for (std::size_t i = 100; i < large.size(); i += 4099)
    large[i] = static_cast<char>('a' + i % 23);
  at_b().is_held = true;
  const auto first = a.send("b", large);
  const auto second = a.send("b", "small");
  flow();
  BOOST_TEST(at_b().coming.size() == link_limits::window_bytes / link_limits::piece_bytes);
  pass(400ms);
  BOOST_TEST(at_b().coming.back().get_as<link_frame>(0)->isHeartbeat());

  at_b().is_held = false;
  flow();
  BOOST_TEST((text_of(first.result().value()) == large));
  BOOST_TEST(second.result().ok());
  BOOST_TEST(b->history == (texts{"made 1 a", "xxxxxxxxxx by 1", "small by 1"}), per_element());
}

BOOST_AUTO_TEST_CASE(reject_requests_while_too_much_waits) {
  at_b().is_held = true;
  const std::string large(link_limits::queue_bytes / 4, 'x');
  for (int i = 0; i < 3; ++i)
    a.send("b", large);
  const auto rejected = a.send("b", large);
  flow();
  BOOST_TEST(rejected.result().failure().is(errors::rejected));
  BOOST_TEST(a.peers.is_linked("b"));
}

BOOST_AUTO_TEST_CASE(part_when_one_ignores_the_limit_on_open_requests) {
  a.send("b", "keep");
  const caf::message request = at_b().coming.back();
  for (std::size_t i = 0; i < link_limits::open_requests; ++i)
    at_b().listener.on_frame(request);
  BOOST_TEST(b->peers.is_linked("a"));
  at_b().listener.on_frame(request);
  flow();
  BOOST_TEST(b->history.back() == "lost 1 a");
}

BOOST_AUTO_TEST_CASE(part_when_one_is_no_longer_a_peer) {
  a.peers.set_peers({});
  pass(1s);
  BOOST_TEST(!b->peers.is_linked("a"));
  BOOST_TEST(network.dials == 1);
}

BOOST_AUTO_TEST_CASE(drop_a_link_to_a_run_that_has_been_replaced) {
  a.peers.set_peers({end_of("b", 2)});
  flow();
  BOOST_TEST(a.history.at(1) == "lost 1 b");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(making_links, bare_network)

BOOST_AUTO_TEST_CASE(a_single_node_reaches_itself_without_a_copy_or_a_timer) {
  links alone{context, nullptr};
  const note_actor echo =
      spawn_note_taker(system, [](note& asked, const reply<note>& out) { out.deliver(asked); });
  alone.route<note>([&echo](const note&, link_id) { return note_actor{echo}; });
  alone.start(end_of("a"));
  const note sent = make_note("one");
  auto answer = complete<note>([&](auto next) { ask(alone.to<note_actor>("a"), sent, next); });
  BOOST_TEST(answer.value().owner() == sent.owner());
  BOOST_TEST(alone.is_linked("a"));
  BOOST_TEST(!scheduler.has_pending_timeout());
}

BOOST_AUTO_TEST_CASE(a_node_is_not_linked_to_another_cluster_another_id_or_a_remote_port) {
  linked_node a{context, network, end_of("a")};
  const linked_node foreign{context, network, {"other", "b", 1, "b:1"}};
  const linked_node misplaced{context, network, {"cluster", "x", 1, "c:1"}};
  const linked_node remote{context, network, end_of("d"), link_policy::answer};
  a.peers.set_peers({end_of("b"), end_of("c"), end_of("d")});
  pass(2500ms);
  BOOST_TEST(network.dials == 9);
  for (const linked_node* node : {&std::as_const(a), &foreign, &misplaced, &remote})
    BOOST_TEST(node->history.empty());
}

BOOST_AUTO_TEST_CASE(nodes_speak_the_newest_version_that_they_share) {
  const auto judge = [](std::uint32_t oldest, std::uint32_t newest) {
    message_builder<schema::LinkFrame> frame;
    frame->setHello(make_hello(end_of("b"), link_policy::mesh)->getHello());
    frame->getHello().setOldestVersion(oldest);
    frame->getHello().setNewestVersion(newest);
    return judge_hello(std::move(frame).finish(), end_of("a"), link_policy::mesh).version;
  };
  BOOST_TEST(judge(newest_protocol_version, newest_protocol_version + 1) ==
             newest_protocol_version);
  BOOST_CHECK_THROW(judge(newest_protocol_version + 1, newest_protocol_version + 2), error);
  BOOST_CHECK_THROW(judge(0, oldest_protocol_version - 1), error);
}

BOOST_AUTO_TEST_CASE(another_cluster_is_dialled_under_any_names_and_cannot_ask_back) {
  linked_node near{context, network, {"near", "z", 1, ""}, link_policy::dial};
  const linked_node far{context, network, {"far", "b", 1, "b:1"}, link_policy::answer};
  near.peers.set_peers({{"", "first", 0, "b:1"}, {"", "second", 0, "b:1"}});
  flow();
  const auto first = near.send("first", "one");
  const auto second = near.send("second", "two");
  const auto back = far.send("z", "three");
  flow();
  BOOST_TEST((first.result().ok() && second.result().ok()));
  BOOST_TEST(back.result().failure().is(errors::not_linked));
  BOOST_TEST(near.history == (texts{"made 1 first", "made 2 second"}), per_element());
}

BOOST_AUTO_TEST_CASE(a_caller_that_says_nothing_or_nonsense_is_dropped) {
  const linked_node b{context, network, end_of("b")};
  const auto silent = network.connect("b:1");
  network.connect("b:1")->send(caf::make_message(make_note("hello")));
  flow();
  BOOST_TEST(network.answerers.at(1)->is_closed);
  pass(link_patience + 100ms);
  BOOST_TEST(network.answerers.at(0)->is_closed);
  BOOST_TEST(b.history.empty());
}

BOOST_AUTO_TEST_CASE(only_troupes_own_types_are_unpacked) {
  const std::string bytes(64, '\xff');
  for (const char* type : {"@str", "@actor", "std::vector<@message>", "unheard of", "note"})
    BOOST_CHECK_THROW(std::ignore = unpack(system, type, bytes), error);
}

BOOST_AUTO_TEST_CASE(a_list_that_is_endless_and_takes_no_room_is_refused) {
  // A root with one pointer, to a list of 2^28 structs of no size.
  const std::array<std::uint64_t, 3> words{std::uint64_t{1} << 48, (std::uint64_t{7} << 32) | 1U,
                                           std::uint64_t{1} << 30};
  const std::string_view bytes{reinterpret_cast<const char*>(words.data()), sizeof words};
  BOOST_TEST(!attempt([&] { return unflatten_message(bytes); }).ok());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
