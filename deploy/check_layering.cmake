# Fails if a file under FOLDER includes a project header from outside ALLOWED (a|b|c).
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include \"(engine|actors|tests)/")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${ALLOWED})/")
  if(includes)
    message(FATAL_ERROR "${file} may use only the folders above its own, but has ${includes}")
  endif()
endforeach()
