find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_subdirectory(support)

# Only a hang should reach the limit, and sanitizers and emulators are many times slower.
if(PARLOR_SANITIZERS OR CMAKE_CROSSCOMPILING)
    set(test_seconds 3600)
else()
    set(test_seconds 600)
endif()

# parlor_add_test(name [REAL_MODEL] [SOURCES ...] [LIBRARIES ...]) builds name_test.cpp as a Qt Test program.
# REAL_MODEL has the test model downloaded first.
function(parlor_add_test name)
    cmake_parse_arguments(ARG "REAL_MODEL" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name}_test ${name}_test.cpp ${ARG_SOURCES})
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
    target_link_libraries(${name}_test PRIVATE parlor_test_support ${ARG_LIBRARIES})
    if(PARLOR_SANITIZERS OR parlor_app IN_LIST ARG_LIBRARIES)
        # Optimising a test's own code takes longer than it would save.
        target_compile_options(${name}_test PRIVATE -O0)
    endif()
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES TIMEOUT ${test_seconds})
    if(ARG_REAL_MODEL)
        set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED real_model)
    endif()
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
