# The tests that take a back end also run on each vendor's, which on a GPU is a stand-in.
add_test(NAME backend_vendor_test_mkl COMMAND backend_vendor_test --backend mkl)
set_tests_properties(backend_vendor_test_mkl PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME backend_vendor_test_simulated_cufft
         COMMAND backend_vendor_test --device cuda --backend cufft)
add_test(NAME backend_vendor_test_simulated_hipfft
         COMMAND backend_vendor_test --device rocm --backend hipfft)
set_tests_properties(backend_vendor_test_simulated_cufft backend_vendor_test_simulated_hipfft
                     PROPERTIES ENVIRONMENT "${on_simulated_gpus}")
