@0xf7c428a10d4572fa;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using ShardId = import "common.capnp".ShardId;
using Aggregations = import "aggregate.capnp".Aggregations;
using Refinement = import "aggregate.capnp".Refinement;
using Suggestions = import "suggest.capnp".Suggestions;

struct Search {
  # What the client asked for. It accompanies each request that may open a context.
  body @0 :Data;
  # The client's JSON, or nothing.
  overrides @1 :Data;
  # What the URL says, as a second body that is read after the first.
  now @2 :Int64;
  totalAsInteger @3 :Bool;
  # Whether `hits.total` is a bare number, which must be exact.
  typedKeys @4 :Bool;
  isScroll @5 :Bool;
  refusesExpensive @6 :Bool;
  # The opposite of `search.allow_expensive_queries`.
  randomSeed @7 :UInt64;
  explainedId @8 :Data;
  # If set, this document is the only hit, whether it matches or not.
  documents @9 :List(Document);
  # Those that the queries refer to and that exist.
  maxBuckets @10 :UInt64;
  # The setting `search.max_buckets`.

  struct Document {
    index @0 :Data;
    id @1 :Data;
    routing @2 :Data;
    source @3 :Data;
  }
}

enum HoldKind {
  # A hold keeps views from one search to the next.
  scroll @0;
  pointInTime @1;
}

struct HoldId {
  # What a client knows a scroll or a point in time by: where its views are.
  kind @0 :HoldKind;
  token @1 :Data;
  # Its name on the nodes.
  createdMillis @2 :Int64;
  outline @3 :Data;
  # For a scroll: a search whose hits merge as the scroll's do. The shards keep the real one.
  allowsPartial @4 :Bool;
  wantsGlobalStatistics @5 :Bool;
  clusters @6 :List(Cluster);
  # Empty unless the search named other clusters.
  nodes @7 :List(Node);
  indices @8 :List(Index);
  shards @9 :List(Shard);

  struct Cluster {
    name @0 :Data;
    indices @1 :Data;
    skipUnavailable @2 :Bool;
  }

  struct Node {
    id @0 :Data;
    cluster @1 :UInt32;
  }

  struct Index {
    name @0 :Data;
    uuid @1 :Data;
    aliasFilter @2 :Data;
    cluster @3 :UInt32;
  }

  struct Shard {
    index @0 :UInt32;
    node @1 :UInt16;
    number @2 :UInt16;
  }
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
  hold @5 :Hold;
  boost @6 :Float32 = 1;
  # From `indices_boost`.
  shardCount @7 :UInt32;
  # Of the whole search.
  nodeId @8 :Data;
  isProfiled @9 :Bool;

  struct Hold {
    kind @0 :HoldKind;
    token @1 :Data;
    keepAliveMillis @2 :UInt64;
    opens @3 :Bool;
    # Whether the query leaves its view to the hold, or else reads the one that the hold has.
  }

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
    unsignedKeys @3 :List(Int64);
    # The keys of an `unsigned_long`, which compare with nothing else.
  }
}

struct CanMatchRequest {
  target @0 :Target;
}

struct CanMatchResult {
  canMatch @0 :Bool;
  best @1 :SortValues;
  # One value that no hit beats on the first sort key, if that is known.
  runNanos @2 :UInt64;
  # Here and below: how long the shard worked on the request, if it is profiled.
}

struct StatisticsRequest {
  target @0 :Target;
}

struct Statistics {
  fields @0 :List(Field);
  runNanos @1 :UInt64;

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

struct GroupsRequest {
  target @0 :Target;
  statistics @1 :Statistics;
  timeLimitNanos @2 :Int64 = -1;
}

struct GroupsResult {
  # Groups of a search that collapses.
  passed @0 :Terms;
  # Those with a hit that does not sort after `search_after`.
  all @1 :Terms;
  # For `total_groups`. A search's only shard gives `count` instead.
  count @2 :UInt64;
  runNanos @3 :UInt64;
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
  passedGroups @7 :Terms;
  # The groups that were on earlier pages, by any shard's hits.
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
  terminatedEarly @7 :Bool;
  suggestions @8 :Suggestions;
  runNanos @9 :UInt64;
  profile @10 :Profile;
  aggregations @11 :Aggregations;

  struct Profile {
    query @0 :Data;
    # As it was run, in Lucene's notation.
    documentsExamined @1 :UInt64;
  }
}

struct RefineRequest {
  target @0 :Target;
  wanted @1 :Refinement;
  timeLimitNanos @2 :Int64 = -1;
}

struct RefineResult {
  aggregations @0 :Aggregations;
  timedOut @1 :Bool;
  runNanos @2 :UInt64;
}

struct FetchRequest {
  context @0 :ContextId;
  ranks @1 :List(UInt32);
}

struct FetchResult {
  json @0 :Data;
  # The hits as the client will see them, one after another.
  ends @1 :List(UInt32);
  runNanos @2 :UInt64;
}

struct ReleaseRequest {
  context @0 :ContextId;
}

struct HoldsRequest {
  context @0 :ContextId;
  # Its owner chooses the reader, so that this follows the search that opened the hold.
  kind @1 :HoldKind;
  token @2 :Data;
  # Without one, it is about all holds of the kind.
  action @3 :Action;
  id @4 :Data;
  # For `label`: what the client knows the hold by.

  enum Action {
    list @0;
    label @1;
    release @2;
  }
}

struct HoldsResult {
  holds @0 :List(Hold);
  # Those that the request was about.

  struct Hold {
    id @0 :Data;
    # Empty unless it has been labelled.
    keepAliveMillis @1 :UInt64;
    shardCount @2 :UInt32;
  }
}
