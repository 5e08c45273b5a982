@0xc7e4b19a52f08d63;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct LinkFrame {
  # All that crosses a connection. The dialler says hello, the other end says hello, and the
  # dialler makes the link with a heartbeat if it likes what it heard.

  taken @0 :UInt64;
  # The weight of all the pieces that the sender of this frame has received, which opens the window.

  union {
    heartbeat @1 :Void;
    hello @2 :Hello;
    piece @3 :Piece;
  }

  struct Hello {
    oldestVersion @0 :UInt32;
    newestVersion @1 :UInt32;
    isMember @2 :Bool;
    # False on a link between clusters.
    clusterUuid @3 :Text;
    nodeId @4 :Text;
    run @5 :UInt64;
    address @6 :Text;
  }

  struct Piece {
    # Part of a message. A message's pieces follow one another, with only heartbeats between them.
    kind @0 :Kind;
    number @1 :UInt64;
    # Of the request, counted for each link by the end that asks.
    isLast @2 :Bool;
    type @3 :Text;
    # The registered name of the content's type. Empty for an answer without content.
    bytes @4 :Data;
  }

  enum Kind {
    notice @0;
    request @1;
    answer @2;
    failure @3;
    # An answer whose bytes are a `Failure`.
  }
}
