# Each program runs on a real GPU if there is one, and on the simulated ones, with each back end.
add_library(gpu_test_support STATIC ${CMAKE_CURRENT_LIST_DIR}/gpu.c)
target_link_libraries(gpu_test_support PUBLIC test_support PkgConfig::cmocka)
foreach(name streams graphs contexts failures stress)
  set(program gpu_${name}_test)
  target_link_libraries(${program} PRIVATE gpu_test_support)
  add_test(NAME ${program}_cufft COMMAND ${program} --backend cufft)
  # They watch the device's free memory.
  set_tests_properties(${program} ${program}_cufft PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
  set(fewer)
  if(name STREQUAL stress AND HOTFFT_SANITIZE) # simulated kernels are ten times as slow there
    set(fewer --calls 2400)
  endif()
  foreach(target cuda:native cuda:cufft rocm:hipfft)
    string(REGEX MATCH "(.+):(.+)" _ ${target})
    add_test(NAME ${program}_simulated_${CMAKE_MATCH_2}
             COMMAND ${program} --device ${CMAKE_MATCH_1} --backend ${CMAKE_MATCH_2} ${fewer})
    set_tests_properties(${program}_simulated_${CMAKE_MATCH_2} PROPERTIES TIMEOUT 600
                         ENVIRONMENT "${on_simulated_gpus}")
  endforeach()
endforeach()

target_link_libraries(gpu_modules_test PRIVATE gpu_test_support)
set_tests_properties(gpu_modules_test PROPERTIES ENVIRONMENT
    "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/sim;HOTFFT_JIT=1;HOTFFT_DISK_CACHE_BYTES=0")
