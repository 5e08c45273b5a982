cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 LANGUAGES C CXX) # Cap'n Proto probes with the C compiler.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(-Wl,--as-needed)

# Scores equal Lucene's bit for bit only if the compiler fuses no multiplication with an addition.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)
# When it optimizes, GCC 12 sees overlapping copies in std::string that cannot happen (bug 105329).
set(gcc_optimizes $<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>)
add_compile_options($<${gcc_optimizes}:-Wno-restrict>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-march=x86-64-v2) # Anything wider is dispatched at run time.
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json unit_test_framework)
find_package(CapnProto REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)

# Most of a file's compiling goes to library headers and their templates, so an optimized build
# joins up to a dozen files of a folder. No two files of a folder may share a private name.
function(troupe_join_sources target)
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes a joined file for a header, whose private types could differ between its users.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    # A file that configures a library by macros, as Highway's kernels do, stays alone.
    file(STRINGS ${source} macros REGEX "^#define " LIMIT_COUNT 1)
    if(macros)
      continue()
    endif()
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    math(EXPR seen_${folder} "${seen_${folder}} + 1")
    math(EXPR part "(${seen_${folder}} - 1) / 12")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${part})
  endforeach()
endfunction()

# Makes the library `troupe_<folder>` from the sources of `folder`. A folder may include and link
# only the folders declared before it, and the libraries named after it.
function(troupe_layer folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  if(NOT files)
    return()
  endif()
  get_filename_component(path ${folder} ABSOLUTE)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${path})
  set(target troupe_${path})
  string(REPLACE / _ target ${target})
  get_property(previous GLOBAL PROPERTY troupe_last_layer)
  set_property(GLOBAL PROPERTY troupe_last_layer ${target})
  get_property(allowed GLOBAL PROPERTY troupe_layer_paths)
  set_property(GLOBAL APPEND PROPERTY troupe_layer_paths ${path})

  list(JOIN allowed "|" allowed)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${folder}.layering)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${path} "-DALLOWED=${allowed}|${path}"
            -P ${PROJECT_SOURCE_DIR}/deploy/check_layering.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files}
    COMMENT "Checking what ${path} includes"
    VERBATIM)
  # As one of the library's sources, the stamp would make its compiling wait for earlier layers.
  add_custom_target(${target}_layering DEPENDS ${stamp})
  add_library(${target} STATIC ${files})
  add_dependencies(${target} ${target}_layering)
  troupe_join_sources(${target})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC ${previous} ${ARGN})
endfunction()

add_subdirectory(schema)
add_subdirectory(engine)
# It also takes the unused alternative of any moved `outcome` for an uninitialized read.
add_compile_options($<${gcc_optimizes}:-Wno-maybe-uninitialized>)
add_subdirectory(actors)

enable_testing()
add_subdirectory(tests)
