# The random sweep: one program, run on each instruction set, back end and device.
file(GLOB sweep_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(FILTER sweep_sources EXCLUDE REGEX "_test\\.c$")
add_executable(run_sweep ${sweep_sources})
target_link_libraries(run_sweep PRIVATE test_support)

# Sanitizers, emulation and Arm's long double in software are slow, so they get a part of the cases.
set(slowdown 1)
if(HOTFFT_SANITIZE OR CMAKE_CROSSCOMPILING)
  set(slowdown 6)
elseif(neon IN_LIST HOTFFT_ISAS)
  set(slowdown 2)
endif()

# Each sweep has a seed of its own. Further arguments go to the program.
set(seed 0)
macro(add_sweep name count environment)
  math(EXPR seed "${seed} + 1")
  math(EXPR cases "${count} / ${slowdown}")
  add_test(NAME sweep_${name} COMMAND run_sweep --seed ${seed} --count ${cases} ${ARGN})
  set_tests_properties(sweep_${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
  if(NOT "${name}" MATCHES "simulated|emulated")
    set_tests_properties(sweep_${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endmacro()

if(CMAKE_CROSSCOMPILING)
  add_sweep(emulated 6000 "" --max-size 2000 --jobs 2)
  return()
endif()

foreach(isa IN LISTS HOTFFT_ISAS)
  add_sweep(${isa} 2000 HOTFFT_ISA=${isa} --max-size 20000)
  add_sweep(${isa}_large 24 HOTFFT_ISA=${isa} --min-size 20000 --max-size 600000)
endforeach()
add_sweep(fftw 1200 "" --backend fftw --max-size 20000)
add_sweep(mkl 1200 "" --backend mkl --max-size 20000)

add_sweep(cuda 2000 "" --device cuda --jobs 4)
add_sweep(cuda_large 100 "" --device cuda --jobs 4 --min-size 50000 --max-size 4000000)
add_sweep(cuda_specialized 200 "" --device cuda --jobs 4 --specialize 25)
add_sweep(cufft 400 "" --device cuda --jobs 4 --backend cufft)
add_sweep(hipfft 400 "" --device rocm --jobs 4)

add_sweep(simulated_cuda 900 "${on_simulated_gpus}" --device cuda --max-size 20000)
add_sweep(simulated_cuda_large 24 "${on_simulated_gpus}" --device cuda
          --min-size 20000 --max-size 400000)
add_sweep(simulated_cuda_planes 40 "${on_simulated_gpus}" --device cuda --op fft,ifft --rank 2
          --min-size 33000 --max-size 80000)
add_sweep(simulated_older_cuda 300 "${on_simulated_gpus}" --device cuda:1 --max-size 60000)
add_sweep(simulated_cufft 600 "${on_simulated_gpus}" --device cuda --backend cufft --max-size 5000)
add_sweep(simulated_hipfft 600 "${on_simulated_gpus}" --device rocm --max-size 5000)
