add_executable(engine-bench bench_shard.cpp engine_bench.cpp)
target_link_libraries(engine-bench PRIVATE mimalloc troupe_actors_runtime)

add_executable(cluster-scale cluster_scale.cpp)
target_link_libraries(cluster-scale PRIVATE mimalloc troupe_test_cluster)
