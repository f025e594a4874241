add_subdirectory(quant)
add_subdirectory(kernels)
add_subdirectory(text)
add_test(NAME include_order COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/include_order_test.sh)
