add_subdirectory(quant)
add_subdirectory(kernels)
add_subdirectory(text)
