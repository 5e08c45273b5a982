add_executable(engine-bench bench_shard.cpp engine_bench.cpp)
target_link_libraries(engine-bench PRIVATE mimalloc troupe_actors_runtime)
