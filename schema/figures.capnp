@0xc81e5b7a93d2f465;
using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("troupe::schema");

using Common = import "common.capnp";

struct FiguresRequest {
  shards @0 :List(Common.ShardId);
  wantsRecoveries @1 :Bool;
  wantsMachine @2 :Bool;
}

struct NodeFigures {
  copies @0 :List(CopyFigures);
  # One for each shard that was asked about.
  recoveries @1 :List(RecoveryFigures);
  machine @2 :MachineFigures;
}

struct CopyFigures {
  failure @0 :Common.Failure;
  stats @1 :List(Int64);
  # In the order of `shard_stat`.
  maxSeqNo @2 :Int64;
}

struct RecoveryFigures {
  shard @0 :Common.ShardId;
  source @1 :Source;
  stage @2 :Stage;
  sourceNode @3 :Text;
  startMillis @4 :Int64;
  elapsedMillis @5 :Int64;
  files @6 :Progress;
  bytes @7 :Progress;
  operations @8 :Progress;

  enum Source {
    emptyStore @0;
    existingStore @1;
    peer @2;
  }

  enum Stage {
    init @0;
    index @1;
    translog @2;
    done @3;
  }

  struct Progress {
    total @0 :Int64;
    recovered @1 :Int64;
  }
}

struct MachineFigures {
  # What could not be measured is zero.
  processId @0 :Int64;
  processors @1 :Int64;
  dataPath @2 :Text;
  uptimeMillis @3 :Int64;
  cpuPercent @4 :Int64;
  # The process's share of all processors, since it was last asked.
  heapBytes @5 :Int64;
  # The process's resident memory, without mapped files.
  memoryBytes @6 :Int64;
  freeMemoryBytes @7 :Int64;
  diskBytes @8 :Int64;
  availableDiskBytes @9 :Int64;
  load1m @10 :Float64;
  load5m @11 :Float64;
  load15m @12 :Float64;
}
