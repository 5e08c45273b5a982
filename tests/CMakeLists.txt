# Makes the Boost.Test program `name` from the sources of `folder`.
function(troupe_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE troupe_test_main troupe_test_support ${ARGN})
  troupe_join_sources(${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_library(troupe_test_main STATIC main.cpp)
target_link_libraries(troupe_test_main PUBLIC Boost::unit_test_framework)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(troupe_test_support STATIC ${support})
target_link_libraries(troupe_test_support PUBLIC troupe_engine_storage)

file(GLOB simulated CONFIGURE_DEPENDS harness/simulated_*.cpp)
add_library(troupe_test_cluster STATIC ${simulated})
target_link_libraries(troupe_test_cluster PUBLIC troupe_test_support troupe_actors_cli)
troupe_join_sources(troupe_test_cluster)

file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
list(REMOVE_ITEM harness ${simulated})
add_library(troupe_test_harness STATIC ${harness})
target_link_libraries(troupe_test_harness PUBLIC troupe_test_support troupe_actors_search)
troupe_join_sources(troupe_test_harness)

add_subdirectory(engine)
add_subdirectory(actors)
add_subdirectory(simulation)
add_subdirectory(bench)

troupe_tests(system_tests system troupe_actors_cluster)
target_compile_definitions(system_tests PRIVATE TROUPE_PROGRAM="$<TARGET_FILE:troupe>")
add_dependencies(system_tests troupe)
