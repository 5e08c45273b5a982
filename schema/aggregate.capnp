@0x8f0ba530f624af45;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct Partial {
  # What one aggregation found on one shard: first what holds for all owners, then each owner's
  # findings in turn. Its merger reads each list in the order in which its collector filled it.

  owners @0 :List(UInt32);
  # The shard's numbers for the buckets of the parent that this is about.
  integers @1 :List(Int64);
  reals @2 :List(Float64);
  bytes @3 :Data;
  byteEnds @4 :List(UInt32);
  children @5 :List(Partial);
  # One for each sub-aggregation. Their owners are the buckets that are named here.
}

struct Aggregations {
  partials @0 :List(Partial);
  # One for each aggregation at the top, or for each demand of a `Refinement`.
  isComplete @1 :Bool;
  # Whether the shard left out nothing that a refinement could ask for.
}

struct Refinement {
  # What the coordinator still needs of one shard to prove its top buckets.

  demands @0 :List(Demand);

  struct Demand {
    aggregation @0 :UInt32;
    # Its place among all those of the request.
    terms @1 :Partial;
    # For each owner, what is wanted of it.
  }
}
