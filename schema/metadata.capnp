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
  primaryTerms @7 :List(UInt64);
  # One for each shard.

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
  nodeId @1 :Text;
  persistentSettings @2 :List(Setting);
}

struct MetadataTransaction {
  # A commit of the local store. The file of a key holds one entry.
  entries @0 :List(Entry);

  struct Entry {
    key @0 :Text;
    value @1 :Data;
    # Empty if the key is removed.
    revision @2 :UInt64;
  }
}

struct MetadataChange {
  # One request to change the metadata. It is applied whole or not at all.
  target @0 :Text;
  # An index expression; for a creation, a name; for a dynamic mapping, a uuid.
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
  # False if a shard of one of them could not be opened.
}
