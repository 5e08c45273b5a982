@0xd3f1a7c45e92b681;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using Common = import "common.capnp";

enum WriteKind {
  index @0;
  create @1;
  update @2;
  delete @3;
}

enum VersionType {
  internal @0;
  external @1;
  externalGte @2;
}

enum RefreshPolicy {
  none @0;
  immediate @1;
  waitFor @2;
}

struct WriteOperation {
  kind @0 :WriteKind;
  id @1 :Data;
  routing @2 :Data;
  source @3 :Data;
  # The document; for an update, the part to merge in.
  generatedId @4 :Bool;
  # No document can have this id yet.
  versionType @5 :VersionType;
  version @6 :Int64;
  # Only for the external types.
  ifSeqNo @7 :Int64;
  ifPrimaryTerm @8 :Int64;
  # Zero if the write is unconditional.

  upsert @9 :Data;
  # What an update creates if there is no document. Empty if it is to fail.
  detectNoop @10 :Bool;
  returnSource @11 :Bool;
}

struct WriteRequest {
  # Writes to one shard, applied in order. Each succeeds or fails alone.
  shard @0 :Common.ShardId;
  requestId @1 :UInt64;
  refresh @2 :RefreshPolicy;
  operations @3 :List(WriteOperation);
  primaryTerm @4 :Int64;
  # Only the primary of this term takes it.
  stamp @5 :Int64;
  # About when it was first sent, and the same each time. Zero if it will not be sent again.
  isRetry @6 :Bool;
  # An earlier attempt may have been applied.
}

enum WriteOutcome {
  failed @0;
  created @1;
  updated @2;
  deleted @3;
  notFound @4;
  noop @5;
}

struct WriteResult {
  outcome @0 :WriteOutcome;
  version @1 :Int64;
  seqNo @2 :Int64;
  primaryTerm @3 :Int64;
  failure @4 :Common.Failure;
  source @5 :Data;
  # The document after an update that asked for it.
}

struct WriteResponse {
  results @0 :List(WriteResult);
  # One for each operation.
  forcedRefresh @1 :Bool;
  lastSeqNo @2 :Int64 = -1;
  # The newest write that the results depend on.
  loggedAny @3 :Bool;
  # Whether this attempt added a write to the log.
}

struct ShardCommand {
  union {
    refresh @0 :Void;
    flush @1 :Void;
    forceMerge @2 :ForceMerge;
    expose @4 :Int64;
    # Answers once any later search is sure to see the writes up to this number.
  }
  shard @3 :Common.ShardId;

  struct ForceMerge {
    maxSegments @0 :UInt32;
    # Zero asks only for the merges that are due anyway.
    onlyExpungeDeletes @1 :Bool;
    flush @2 :Bool;
  }
}
