@0xd4b1c7a25e93f068;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct Suggestions {
  # One shard's answer to a search's `suggest` section.
  suggesters @0 :List(Suggester);
  # In the order of their names.

  struct Suggester {
    entries @0 :List(Entry);
  }

  struct Entry {
    # A token of the text, or all of it.
    text @0 :Data;
    offset @1 :UInt32;
    length @2 :UInt32;
    cutoff @3 :Float64;
    # What a phrase must score above, whichever shard suggests it.
    options @4 :List(Option);
  }

  struct Option {
    text @0 :Data;
    score @1 :Float32;
    frequency @2 :UInt64;
    highlighted @3 :Data;
    collateMatch @4 :Bool;
    hit @5 :Data;
    # For a completion: a JSON object of its document's members and its `contexts`.
  }
}
