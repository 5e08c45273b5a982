@0xa310b0adfd863521;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct Failure {
  # An error in Elasticsearch's terms.
  status @0 :UInt16;
  type @1 :Text;
  reason @2 :Text;
  details @3 :List(Detail);
  cause @4 :Failure;

  struct Detail {
    key @0 :Text;
    value @1 :Text;
  }
}

struct ShardId {
  indexUuid @0 :Text;
  number @1 :UInt32;
}
