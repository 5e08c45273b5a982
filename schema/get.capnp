@0xc58e1b7f3a94d206;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using Common = import "common.capnp";

struct GetRequest {
  # Reads by id, from any number of the shards on one node.
  shards @0 :List(Shard);
  documents @1 :List(Document);
  realtime @2 :Bool;
  refresh @3 :Bool;

  struct Shard {
    id @0 :Common.ShardId;
    indexName @1 :Data;
  }

  struct Document {
    shard @0 :UInt32;
    # A place in `shards`.
    id @1 :Data;
    version @2 :Int64 = -1;
    # The version that it must have, unless this is negative.
    storedFields @3 :List(Data);
    source @4 :SourceFilter;
    onlySource @5 :Bool;
    termVectors @6 :Data;
    # If the terms are wanted in place of the document: the options, as a JSON array of objects.
  }

  struct SourceFilter {
    enabled @0 :Bool;
    includes @1 :List(Data);
    excludes @2 :List(Data);
  }
}

struct GetResult {
  documents @0 :List(Document);
  # For the request's first documents, at least one. A large answer leaves the rest to be asked for
  # again.

  struct Document {
    found @0 :Bool;
    json @1 :Data;
    failure @2 :Common.Failure;
  }
}
