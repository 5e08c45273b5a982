@0xe94b60d27c1fa835;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct LocateRequest {
  # From another cluster, which is about to search this one.
  indices @0 :Data;
  # An index expression. Without one, only the nodes are asked for.
  routing @1 :Data;
  preference @2 :Data;
  ignoreUnavailable @3 :Bool;
  allowNoIndices @4 :Bool;
  expandOpen @5 :Bool;
  expandClosed @6 :Bool;
  expandHidden @7 :Bool;
}

struct LocateResult {
  clusterUuid @0 :Data;
  nodes @1 :List(Node);
  # All that are up and listen for other clusters.
  indices @2 :List(Index);
  shards @3 :List(Shard);
  wantsGlobalStatistics @4 :Bool;
  hasBlockedIndex @5 :Bool;

  struct Node {
    id @0 :Data;
    address @1 :Data;
  }

  struct Index {
    name @0 :Data;
    uuid @1 :Data;
    aliasFilter @2 :Data;
  }

  struct Shard {
    index @0 :UInt32;
    # A place in `indices`.
    number @1 :UInt32;
    copies @2 :List(UInt32);
    # Places in `nodes`.
    preferred @3 :UInt32;
    # How many of the first copies the request's preference favours.
    absence @4 :Data;
    # Why there is no copy, if there is none.
    isOpening @5 :Bool;
  }
}
