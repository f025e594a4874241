# How tests are made known to ctest, so that a skip is never counted as a pass.

# Only a hang should reach the limit, and sanitizers and emulators are many times slower.
if(PARLOR_SANITIZERS OR CMAKE_CROSSCOMPILING)
    set(test_seconds 3600)
else()
    set(test_seconds 600)
endif()

# Registers the program name_test as the test "name", with parlor_add_test's options. Each of its functions that may
# skip is the test "name.function" instead, so that the summary names it and the others still count.
function(parlor_register_qt_test name)
    cmake_parse_arguments(ARG "REAL_MODEL;OWN_DISPLAY" "" "" ${ARGN})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/qt_test.sh)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.cpp)
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}_test>)
    set(properties TIMEOUT ${test_seconds} SKIP_RETURN_CODE 77)
    if(ARG_REAL_MODEL)
        list(APPEND properties FIXTURES_REQUIRED real_model)
    endif()
    set(launcher)
    if(ARG_OWN_DISPLAY)
        set(launcher xvfb-run --auto-servernum "--server-args=-screen 0 1280x800x24")
        list(APPEND properties RESOURCE_LOCK display_numbers)
    endif()
    add_test(NAME ${name} COMMAND ${launcher} ${script} rest ${source} ${program})
    set_tests_properties(${name} PROPERTIES ${properties})

    # ctest finds those functions as it starts, so a change to the source needs no new configuration.
    set(command ${launcher} ${script} run ${program})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}_skippable.cmake)
    file(GENERATE OUTPUT ${file} CONTENT "
        execute_process(COMMAND [[${script}]] skippable [[${source}]] OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
        string(REGEX MATCHALL [[[A-Za-z0-9_]+]] functions \"\${lines}\")
        set(command [[${command}]])
        foreach(function IN LISTS functions)
            add_test(${name}.\${function} \${command} \${function})
            set_tests_properties(${name}.\${function} PROPERTIES $<JOIN:${properties}, >)
        endforeach()")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${file})
endfunction()
