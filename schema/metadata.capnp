@0xd4669ddf8675a20e;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct Setting {
  key @0 :Text;
  union {
    text @1 :Text;
    list @2 :List(Text);
  }
}

struct IndexMetadata {
  # Stored under the key "index-<uuid>".
  uuid @0 :Text;
  name @1 :Text;
  closed @2 :Bool;
  settings @3 :List(Setting);
  mapping @4 :Text;
  # JSON, as `GET _mapping` shows it.
  mappingVersion @5 :UInt64;
  aliases @6 :List(Alias);
  timesOpened @7 :UInt64;

  struct Alias {
    name @0 :Text;
    filter @1 :Text;
    indexRouting @2 :Text;
    searchRouting @3 :Text;
    isWriteIndex @4 :Choice;
    isHidden @5 :Choice;
  }

  enum Choice {
    unset @0;
    no @1;
    yes @2;
  }
}

struct ClusterMetadata {
  # Stored under the key "cluster".
  uuid @0 :Text;
  epoch @1 :UInt64;
  persistentSettings @2 :List(Setting);
  deletedIndices @3 :List(Text);
}

struct TransientSettings {
  # Stored under the key "transient".
  settings @0 :List(Setting);
}

struct FoundingRecord {
  # Stored under the key "founding".
  rebuiltFrom @0 :UInt64;
  # The revision, with its epoch, of the copy that the store was rebuilt from. 0 if it never was.
}

struct NodeRun {
  id @0 :Text;
  run @1 :UInt64;
}

struct MemberRecord {
  # Stored under the key "node-<id>".
  id @0 :Text;
  run @1 :UInt64;
  name @2 :Text;
  zone @3 :Text;
  transportAddress @4 :Text;
  httpAddress @5 :Text;
  remoteAddress @6 :Text;
  version @7 :Text;
  holdsData @8 :Bool;
}

struct LivenessRecord {
  # Stored under the key "live-<id>", with a lease.
  run @0 :UInt64;
  lost @1 :List(NodeRun);
}

struct AllocatorRecord {
  # Stored under the key "allocator".
  holder @0 :NodeRun;
  down @1 :List(NodeRun);
}

struct PlacementRecord {
  # Stored under the key "shard-<uuid>-<number>". See actors/cluster/placement.hpp.
  primaryTerm @0 :Int64;
  primary @1 :Text;
  granted @2 :Tenure;
  successor @3 :Text;
  lastAssignment @4 :UInt64;
  copies @5 :List(Copy);

  struct Tenure {
    run @0 :UInt64;
    opening @1 :UInt64;
  }

  struct Copy {
    node @0 :Text;
    assignment @1 :UInt64;
    state @2 :State;
    started @3 :Tenure;
    isLeaving @4 :Bool;
    failure @5 :Text;
    failures @6 :UInt32;
  }

  enum State {
    recovering @0;
    inSync @1;
    absent @2;
    failed @3;
  }
}

struct FolderOwner {
  # The file "metadata/node".
  nodeId @0 :Text;
  clusterName @1 :Text;
  runs @2 :List(UInt64);
  isFounding @3 :Bool;
}

struct MetadataEntry {
  key @0 :Text;
  value @1 :Data;
  # Empty if the key is removed.
  revision @2 :UInt64;
}

struct MetadataFile {
  # A numbered file in "metadata/".
  entries @0 :List(MetadataEntry);
  isWhole @1 :Bool;
  # If not set, the entries are changes to the file before.
}

struct MetadataChange {
  # One request to change the metadata.
  target @0 :Text;
  # An index expression; for a creation, a name; for a dynamic mapping, a uuid; or a node.
  options @1 :ResolveOptions;
  body @2 :Text;
  # The JSON of the REST request.

  union {
    createIndex @3 :Void;
    autoCreateIndex @4 :Void;
    deleteIndices @5 :Void;
    openIndices @6 :Void;
    closeIndices @7 :Void;
    addBlock @8 :Text;
    putMapping :group {
      writeIndexOnly @9 :Bool;
    }
    dynamicMapping @10 :Void;
    putSettings :group {
      preserveExisting @11 :Bool;
    }
    updateAliases @12 :Void;
    putClusterSettings @13 :Void;
    forgetNode @14 :Void;
  }

  retryMillis @15 :Int64 = 30000;
  # How long to try again while other nodes' changes come between.
  waitMillis @16 :Int64 = 30000;
  # How long to wait for the shards once the change is made.
  activeShards :union {
    # How many copies of each shard a creation or an opening waits for.
    asIndexSays @17 :Void;
    all @18 :Void;
    count @19 :UInt32;
  }

  struct ResolveOptions {
    ignoreUnavailable @0 :Bool;
    allowNoIndices @1 :Bool;
    expandOpen @2 :Bool;
    expandClosed @3 :Bool;
    expandHidden @4 :Bool;
  }
}

struct MetadataChanged {
  indices @0 :List(Text);
  # The names of the indices that the request meant.
  shardsStarted @1 :Bool;
  # Whether as many copies as were asked for became active in time.
  isApplied @2 :Bool;
  # Whether this node's shards took the change in time. It is durable in any case.
}

struct MetadataWait {
  revision @0 :UInt64;
}

struct MetadataCopyRequest {
  wantsEntries @0 :Bool;
  afterKey @1 :Text;
}

struct MetadataCopy {
  revision @0 :UInt64;
  entries @1 :List(MetadataEntry);
  # The next page, ordered by key. Empty at the end.
}
