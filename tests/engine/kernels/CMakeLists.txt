parlor_add_test(kernels SOURCES plain_kernels.cpp samples.cpp)
parlor_add_test(cpu_device SOURCES samples.cpp)
# Unoptimised, it compiles in seconds. Its wide vectors never cross into another file.
set_source_files_properties(plain_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O0;-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON)

foreach(name avx2 avxvnni avx512 neon)
    if(TARGET parlor_${name})
        add_test(NAME ${name}_exports COMMAND ${CMAKE_COMMAND} -D NM=${CMAKE_NM} -D OBJECT=$<TARGET_OBJECTS:parlor_${name}>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)
    endif()
endforeach()
