if(NOT TARGET hotfft_mpi)
  return()
endif()
add_executable(mpi_ranks ${CMAKE_CURRENT_LIST_DIR}/ranks.c)
target_link_libraries(mpi_ranks PRIVATE hotfft_mpi test_support PkgConfig::cmocka)

function(add_mpi_test name ranks device)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpirun.sh ${ranks}
                                $<TARGET_FILE:mpi_ranks> ${device})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 PROCESSORS ${ranks})
endfunction()

foreach(ranks 1 2 3 4 6)
  add_mpi_test(mpi_${ranks}_ranks ${ranks} cpu)
endforeach()
add_mpi_test(mpi_4_ranks_sharing_a_gpu 4 cuda)
add_mpi_test(mpi_4_ranks_on_simulated_gpus 4 cuda)
set_tests_properties(mpi_4_ranks_on_simulated_gpus PROPERTIES ENVIRONMENT "${on_simulated_gpus}")
