add_executable(kernel_bench kernel_bench.cpp ceilings.cpp)
target_link_libraries(kernel_bench PRIVATE parlor_engine)

add_executable(stop_bench stop_bench.cpp)
target_link_libraries(stop_bench PRIVATE parlor_engine)

add_executable(sampler_bench sampler_bench.cpp)
target_link_libraries(sampler_bench PRIVATE parlor_engine)
