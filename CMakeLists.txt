cmake_minimum_required(VERSION 3.25)
project(Parlor VERSION 0.2.0 DESCRIPTION "Chat with language models on your own computer" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(PARLOR_APP "Build the programs; without them, only the tests need Qt" ON)
option(PARLOR_TESTS "Build the tests and benchmarks" ON)
option(PARLOR_WORKER "Build parlor-worker, if MPI is found" ON)
option(PARLOR_WERROR "Treat compiler warnings as errors" OFF)
option(PARLOR_FUZZERS "Build the fuzzers, with Clang" OFF)
set(PARLOR_SANITIZERS "" CACHE STRING "For Clang's -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Otherwise CMake ends a built program's RUNPATH with a colon, which has libraries looked for in the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Or it would keep nothing that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

if(WIN32)
    include(packaging/windows/programs.cmake)
endif()

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${PARLOR_WERROR}>:-Werror>)
# g++ 12 reports an impossible overlap inside std::string's operator+ (GCC bug 105651).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# From 13 on, it takes whatever a temporary view refers to for a part of that view.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options(-Wno-dangling-reference)
endif()
# By default it spends a tenth of its time collecting garbage, to save memory that each job has to spare.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=400000>)

if(PARLOR_SANITIZERS)
    add_compile_options(-fsanitize=${PARLOR_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PARLOR_SANITIZERS})
    # The assertions check views into mapped files, which ASan does not watch.
    add_compile_definitions(PARLOR_SANITIZED _GLIBCXX_ASSERTIONS)
endif()

include(GNUInstallDirs)
include(packaging/sources.cmake)
add_subdirectory(engine)
add_subdirectory(packaging/engine)
# Clang 19 reports libstdc++ 12's own use of get_temporary_buffer, in the stable sorts that the programs call.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# Below -O2, g++ 12 takes Qt's temporary strings for uninitialised.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(PARLOR_APP)
    add_subdirectory(app)
    add_subdirectory(packaging)
endif()
if(PARLOR_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
parlor_make_batches()
