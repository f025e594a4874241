find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
include(support/register.cmake)
add_subdirectory(support)

# parlor_add_test(name [REAL_MODEL] [OWN_DISPLAY] [SOURCES ...] [LIBRARIES ...]) builds name_test.cpp as a Qt Test program.
# REAL_MODEL has the test model downloaded first. OWN_DISPLAY runs it on an X server that is never the user's.
function(parlor_add_test name)
    cmake_parse_arguments(ARG "REAL_MODEL;OWN_DISPLAY" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name}_test ${name}_test.cpp ${ARG_SOURCES})
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
    target_link_libraries(${name}_test PRIVATE parlor_test_support ${ARG_LIBRARIES})
    if(PARLOR_SANITIZERS OR parlor_app IN_LIST ARG_LIBRARIES)
        # Optimising a test's own code takes longer than it would save.
        target_compile_options(${name}_test PRIVATE -O0)
    endif()
    parlor_register_qt_test(${name} ${ARGN})
endfunction()

add_subdirectory(engine)
if(NOT PARLOR_APP)
    return()
endif()

add_subdirectory(bench)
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
