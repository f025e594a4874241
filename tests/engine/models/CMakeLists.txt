add_library(parlor_model_support STATIC conversation.cpp model_copy.cpp reference_run.cpp)
target_link_libraries(parlor_model_support PUBLIC parlor_test_support)

parlor_add_test(families LIBRARIES parlor_model_support)
parlor_add_test(real_model REAL_MODEL LIBRARIES parlor_model_support)
parlor_add_test(session SOURCES blas_spy.cpp LIBRARIES parlor_model_support)
target_link_options(session_test PRIVATE LINKER:--wrap=cblas_sgemm,--wrap=cblas_sgemv)
parlor_add_test(inside LIBRARIES parlor_model_support parlor_chat_support)
