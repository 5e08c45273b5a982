@0xb84c29e6f07d13a5;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

# What a shard keeps on disk beside its segments.

struct LogRecord {
  union {
    writes @0 :Writes;
    mapping @1 :Mapping;
    # What the writes that follow were parsed with, so that replay accepts them again.
  }

  struct Writes {
    requestId @0 :UInt64;
    primaryTerm @1 :Int64;
    timeMillis @2 :Int64;
    operations @3 :List(Operation);
  }

  struct Operation {
    seqNo @0 :Int64;
    version @1 :Int64;
    item @2 :UInt32;
    # Its place in the request.
    id @3 :Data;
    routing @4 :Data;
    source @5 :Data;
    # Empty for a delete.
  }

  struct Mapping {
    json @0 :Data;
    settings @1 :Data;
    # The index's settings, as a JSON object.
  }
}

struct CommitPoint {
  # A shard as it was after the write numbered `maxSeqNo`.
  maxSeqNo @0 :Int64 = -1;
  logGeneration @1 :UInt64;
  # The first generation that may hold later writes.
  nextSegmentNumber @2 :UInt64;
  segments @3 :List(Segment);
  # Oldest first.
  tombstones @4 :List(Tombstone);
  # In sequence order.

  struct Segment {
    name @0 :Text;
    deleted @1 :Data;
    # A bit for each document. Empty if none is deleted.
  }

  struct Tombstone {
    id @0 :Data;
    seqNo @1 :Int64;
    primaryTerm @2 :Int64;
    version @3 :Int64;
    timeMillis @4 :Int64;
  }
}
