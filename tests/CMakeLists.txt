find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
# These serve only QFINDTESTDATA. They differ for each folder, so no two folders could share a precompiled header.
get_target_property(definitions Qt6::Test INTERFACE_COMPILE_DEFINITIONS)
list(FILTER definitions EXCLUDE REGEX QT_TESTCASE_)
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions}")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(PARLOR_APP)
    add_subdirectory(bench)
endif()

# Optimising a test's own code any further takes longer than it would save.
add_compile_options($<IF:$<BOOL:${PARLOR_SANITIZERS}>,-O0,-Og>)
# Programs share headers that were precompiled as a library's. Qt asks for this itself on x86-64 alone.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    add_compile_options(-fPIC)
endif()
include(support/register.cmake)
add_subdirectory(support)

# parlor_add_test(name [REAL_MODEL] [OWN_DISPLAY] [SOURCES ...] [LIBRARIES ...]) builds name_test.cpp as a Qt Test program.
# REAL_MODEL has the test model downloaded first. OWN_DISPLAY runs it on an X server that is never the user's.
function(parlor_add_test name)
    cmake_parse_arguments(ARG "REAL_MODEL;OWN_DISPLAY" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name}_test ${name}_test.cpp ${ARG_SOURCES})
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
    target_link_libraries(${name}_test PRIVATE parlor_test_support ${ARG_LIBRARIES})
    if(parlor_app IN_LIST ARG_LIBRARIES)
        target_precompile_headers(${name}_test REUSE_FROM parlor_window_test_headers)
    else()
        target_precompile_headers(${name}_test REUSE_FROM parlor_test_headers)
    endif()
    parlor_register_qt_test(${name} ${ARGN})
endfunction()

add_test(NAME structure COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/structure/structure_test.py)
add_subdirectory(engine)
if(NOT PARLOR_APP)
    return()
endif()

add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(cluster)
add_subdirectory(api)
add_subdirectory(app)
add_subdirectory(content)
add_subdirectory(releases)
add_subdirectory(qml)
add_subdirectory(desktop)
add_subdirectory(packaging)
