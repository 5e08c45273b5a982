@0xe350d53c91a51d8e;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

struct Segment {
  # Where a segment's parts lie. Offsets inside a section count from the section's start.
  docCount @0 :UInt32;
  fields @1 :List(SegmentField);
  store @2 :SegmentStore;
}

struct SegmentField {
  name @0 :Text;
  section @1 :UInt64;

  postingsDetail @2 :UInt8;
  columnKind @3 :UInt8;
  # The field's layout, as engine/mapping/field_mapping.hpp numbers it.

  docsWithTerms @4 :UInt32;
  tokenCount @5 :UInt64;

  present @6 :SegmentPostings;
  # The documents that have a value. Absent if all have.

  terms @7 :SegmentTerms;
  norms @8 :SegmentNorms;
  column @9 :SegmentColumn;
  numberIndex @10 :SegmentTable;
  termFilter @11 :SegmentTable;
  postingCount @12 :UInt64;
}

struct SegmentTable {
  # Entries of a fixed size.
  offset @0 :UInt64;
  count @1 :UInt64;
}

struct SegmentPostings {
  offset @0 :UInt64;
  size @1 :UInt32;
  docCount @2 :UInt32;
  hasBitmap @3 :Bool;
}

struct SegmentTerms {
  termCount @0 :UInt32;
  blocks @1 :UInt64;
  index @2 :UInt64;
}

struct SegmentNorms {
  referenceLength @0 :Float32;
  # The average length under which the score bounds in the postings were computed.

  least @1 :UInt8;
  greatest @2 :UInt8;

  union {
    bytes @3 :UInt64;
    sparse @4 :SegmentColumn;
  }
}

struct SegmentColumn {
  docCount @0 :UInt32;
  values @1 :UInt64;
  headers @2 :UInt64;
  valueCount @3 :UInt64;
  min @4 :Int64;
  max @5 :Int64;
  oneEach @6 :Bool;
}

struct SegmentStore {
  section @0 :UInt64;

  offsets @1 :SegmentColumn;
  # Where each document's record begins, and last where the records end.

  plainBytes @2 :UInt64;
  dictionary @3 :SegmentTable;

  trainedOnBytes @4 :UInt64;
  trainedRatio @5 :Float32;
  # Compressed size over plain size, for documents like those the dictionary was trained on.
}
