add_executable(kernel_bench kernel_bench.cpp ceilings.cpp)
target_link_libraries(kernel_bench PRIVATE parlor_engine)
