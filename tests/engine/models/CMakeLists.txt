add_library(parlor_model_support STATIC conversation.cpp model_copy.cpp reference_run.cpp rig.cpp
    sealed_device.cpp)
# It does every family's arithmetic, one number at a time.
set_source_files_properties(sealed_device.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(parlor_model_support PUBLIC parlor_test_support)

parlor_add_test(families LIBRARIES parlor_model_support)
parlor_add_test(devices LIBRARIES parlor_model_support)
parlor_add_test(batches LIBRARIES parlor_model_support)
parlor_add_test(conversions LIBRARIES parlor_model_support)
parlor_add_test(long_rope LIBRARIES parlor_model_support)
parlor_add_test(logit_rules LIBRARIES parlor_model_support)
parlor_add_test(real_model REAL_MODEL LIBRARIES parlor_model_support)
parlor_add_test(session SOURCES blas_spy.cpp LIBRARIES parlor_model_support)
target_link_options(session_test PRIVATE LINKER:--wrap=cblas_sgemm,--wrap=cblas_sgemv)
parlor_add_test(inside LIBRARIES parlor_model_support parlor_chat_support)
parlor_add_test(reuse REAL_MODEL LIBRARIES parlor_model_support)
parlor_add_test(speculation REAL_MODEL LIBRARIES parlor_model_support)
parlor_add_test(damage LIBRARIES parlor_model_support)
