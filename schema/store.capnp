@0xb84c29e6f07d13a5;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using Write = import "write.capnp";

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
    # At least one, numbered without a gap.
    stamp @4 :Int64;
    # The request's. Unless it is zero, the results below let a retry be answered.
    firstItem @5 :UInt32;
    results @6 :List(Write.WriteResult);
    # Of the request's operations from `firstItem` up to the last one here, failures included.
  }

  struct Operation {
    seqNo @0 :Int64;
    version @1 :Int64;
    isNew @2 :Bool;
    # No document had this id.
    id @3 :Data;
    routing @4 :Data;
    source @5 :Data;
    # Empty for a delete.
  }

  struct Mapping {
    json @0 :Data;
    settings @1 :Data;
    # The index's settings, as a JSON object.
    version @2 :UInt64;
  }
}

struct TermStart {
  term @0 :Int64;
  seqNo @1 :Int64;
  # The first write of that term.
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
  terms @5 :List(TermStart);
  forgottenStamp @6 :Int64;
  recentRequests @10 :List(LogRecord.Writes);
  # The records, without their operations, of every request here that has a greater stamp.
  firstKeptGeneration @7 :UInt64;
  keptAfterSeqNo @8 :Int64 = -1;
  # From that generation on, the log has every write after this one.
  keptSpans @9 :List(LogSpan);
  # The generations before `logGeneration`, which are kept for copies that are behind.

  struct LogSpan {
    endGeneration @0 :UInt64;
    lastSeqNo @1 :Int64;
    # Whatever follows it in the span is void.
    bytes @2 :UInt64;
  }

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
