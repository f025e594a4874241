pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET GLOBAL openblas)
target_link_libraries(parlor_engine PRIVATE PkgConfig::OPENBLAS)
target_sources(parlor_engine PRIVATE kernels.cpp matrix.cpp blas/blas_kernels.cpp blas/openblas.cpp)

# Only these files are built for more than baseline x86-64. Their tables are chosen at run time.
function(parlor_add_instruction_set folder name)
    add_library(parlor_${name} OBJECT ${folder}/${name}_kernels.cpp)
    target_include_directories(parlor_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(parlor_${name} PRIVATE -O2 -ffp-contract=fast -fno-math-errno -mavx2 -mfma -mf16c ${ARGN})
    target_sources(parlor_engine PRIVATE $<TARGET_OBJECTS:parlor_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    parlor_add_instruction_set(avx2 avx2)
    parlor_add_instruction_set(avx2 avxvnni -mavxvnni)
    parlor_add_instruction_set(avx512 avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512bf16)
endif()
