@0xe1b7c3a95d24f806;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using Common = import "common.capnp";
using Store = import "store.capnp";

# What a primary says to the other copies of its shard.

struct Feed {
  # A copy takes a request only if its own metadata has this term and this assignment.
  shard @0 :Common.ShardId;
  primaryTerm @1 :Int64;
  assignment @2 :UInt64;
}

struct FollowRequest {
  # Begins a stream. The copy drops the writes that the primary lacks, and says what it has left.
  feed @0 :Feed;
  primaryNode @1 :Text;
  terms @2 :List(Store.TermStart);
  maxSeqNo @3 :Int64;
  keptAfter @4 :Int64;
  # The primary's log has the writes after this one.
}

struct FollowResponse {
  needsFiles @0 :Bool;
  maxSeqNo @1 :Int64;
  run @2 :UInt64;
  opening @3 :UInt64;
  # The copy's tenure.
}

struct ReplicateRequest {
  # Answered once the copy has synced these writes and all before them. It may have none.
  feed @0 :Feed;
  afterSeqNo @1 :Int64;
  records @2 :List(Store.LogRecord);
  # A stream begins with a mapping.
  globalCheckpoint @3 :Int64;
  # Every copy in sync has the writes up to here.
  keepAfter @4 :Int64;
  # A copy that is away may need the log after here.
}

struct FileRequest {
  # Replaces the copy with the primary's segments: `begin`, each file's chunks in order, `commit`.
  feed @0 :Feed;
  union {
    begin @1 :Begin;
    chunk @2 :Chunk;
    commit @3 :Store.CommitPoint;
  }

  struct Begin {
    files @0 :UInt32;
    bytes @1 :UInt64;
  }

  struct Chunk {
    segmentNumber @0 :UInt64;
    offset @1 :UInt64;
    bytes @2 :Data;
    checksum @3 :UInt64;
    # Seeded with the offset.
    isLast @4 :Bool;
  }
}

struct LeaseRequest {
  node @0 :Text;
}

struct LeaseGrant {
  revision @0 :UInt64;
  # Of the granter's metadata.
}
