# These programs take --device and --backend. Beyond the native CPU engine, each also runs on every
# other back end that the machine has, and on the simulated GPUs.
set(programs api_cache api_held api_overlap api_repeat api_reported_faults api_scratch
    robustness_allocation robustness_large robustness_process robustness_threads)

function(add_test_on program device backend)
  add_test(NAME ${program}_test_${device}_${backend}
           COMMAND ${program}_test --device ${device} --backend ${backend})
  set_tests_properties(${program}_test_${device}_${backend} PROPERTIES SKIP_RETURN_CODE 77
                       TIMEOUT 600)
endfunction()

foreach(program IN LISTS programs)
  add_test_on(${program} cpu fftw)
  add_test_on(${program} cpu mkl)
  add_test_on(${program} cuda native)
  add_test_on(${program} cuda cufft)
  foreach(backend native cufft)
    set(name ${program}_test_simulated_${backend})
    add_test(NAME ${name} COMMAND ${program}_test --device cuda --backend ${backend})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${on_simulated_gpus}")
  endforeach()
endforeach()
if(HOTFFT_SANITIZE) # the stand-in computes in long double, for most of a minute here
  set_tests_properties(robustness_threads_test_simulated_cufft PROPERTIES DISABLED ON)
endif()
add_test_on(robustness_soak cpu fftw)
add_test_on(robustness_soak cuda native)
set_tests_properties(robustness_soak_test_cuda_native PROPERTIES RUN_SERIAL ON)

add_test(NAME api_log_test COMMAND api_cache_test)
set_tests_properties(api_log_test PROPERTIES ENVIRONMENT HOTFFT_LOG=trace PASS_REGULAR_EXPRESSION
    "hotfft info: build fft 10, [^\n]*native[^\n]*\nhotfft trace: run fft 10, [^\n]*miss")
