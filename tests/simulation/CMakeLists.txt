file(GLOB run CONFIGURE_DEPENDS run/*.cpp)
add_library(troupe_test_seeded_run STATIC ${run})
target_link_libraries(troupe_test_seeded_run PUBLIC troupe_test_cluster)
troupe_join_sources(troupe_test_seeded_run)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE mimalloc troupe_test_seeded_run)
add_test(NAME simulation_seeds COMMAND simulate 0 400)

troupe_tests(simulation_tests cases troupe_test_seeded_run)
