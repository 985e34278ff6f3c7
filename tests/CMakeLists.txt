# tests/cache/lru_test.c becomes the cmocka program and CTest test cache_lru_test, which can see
# the library's insides. A folder that needs more has a room.cmake, which runs after that.
if(CMAKE_CROSSCOMPILING) # the sweep is the one program that needs no library
  include(sweep/room.cmake)
  return()
endif()
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

# The environment that puts a test on the simulated GPUs.
set(on_simulated_gpus LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/sim HOTFFT_JIT=0)
file(GLOB_RECURSE test_rooms CONFIGURE_DEPENDS room.cmake)
foreach(room IN LISTS test_rooms)
  include(${room})
endforeach()
