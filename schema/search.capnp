@0xf7c428a10d4572fa;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using ShardId = import "common.capnp".ShardId;

struct Search {
  # What the client asked for. It accompanies each request that may open a context.
  body @0 :Data;
  # The client's JSON, or nothing.
  overrides @1 :Data;
  # What the URL says, as a second body that is read after the first.
  now @2 :Int64;
  totalAsInteger @3 :Bool;
  # Whether `hits.total` is a bare number, which must be exact.
}

struct ContextId {
  # A context pins one view of one shard for one search. The coordinator names it, and so can
  # release it at any moment, even before the reader has answered.
  owner @0 :UInt64;
  slot @1 :UInt32;
}

struct Target {
  # All that a reader needs, besides the search, to open a context.
  context @0 :ContextId;
  shard @1 :ShardId;
  indexName @2 :Data;
  aliasFilter @3 :Data;
  group @4 :Group;
  # Set if the search is for the inner hits of one collapsed group.

  struct Group {
    definition @0 :UInt32;
    # Which of the `inner_hits`.
    value @1 :Data;
    missing @2 :Bool;
  }
}

struct Terms {
  bytes @0 :Data;
  ends @1 :List(UInt32);
  missing @2 :List(Bool);
}

struct SortValues {
  # One value for each hit, in a form that compares across indices.
  union {
    integers @0 :List(Int64);
    reals @1 :List(Float64);
    terms @2 :Terms;
  }
}

struct CanMatchRequest {
  target @0 :Target;
}

struct CanMatchResult {
  canMatch @0 :Bool;
  best @1 :SortValues;
  # One value that no hit beats on the first sort key, if that is known.
}

struct StatisticsRequest {
  target @0 :Target;
}

struct Statistics {
  fields @0 :List(Field);

  struct Field {
    name @0 :Data;
    docCount @1 :UInt64;
    tokenCount @2 :UInt64;
    terms @3 :List(Term);
  }

  struct Term {
    text @0 :Data;
    docCount @1 :UInt64;
  }
}

struct QueryRequest {
  target @0 :Target;
  statistics @1 :Statistics;
  # To score by, in place of the shard's own.
  scoreFloor @2 :Float32 = -inf;
  # Other shards have filled the page with hits that score this much.
  countUpTo @3 :UInt64;
  timeLimitNanos @4 :Int64 = -1;
  # Negative if there is none.
  alsoFetch @5 :Bool;
  # Set for a search's only shard, whose hits are sure to win.
  othersWaiting @6 :Bool;
  # Whether the coordinator has more shards to ask, which other cores could search meanwhile.
}

struct QueryResult {
  # The shard's best hits, best first. A hit is known by its rank in these lists.
  hitCount @0 :UInt32;
  sortValues @1 :List(SortValues);
  # For each sort key.
  groups @2 :Terms;
  # The values of the collapse field, as text.
  total @3 :UInt64;
  maxScore @4 :Float32 = nan;
  timedOut @5 :Bool;
  fetched @6 :FetchResult;
}

struct FetchRequest {
  context @0 :ContextId;
  ranks @1 :List(UInt32);
}

struct FetchResult {
  json @0 :Data;
  # The hits as the client will see them, one after another.
  ends @1 :List(UInt32);
}

struct ReleaseRequest {
  context @0 :ContextId;
}
