# These drive parlor-cli serve with OpenAI's own client, which packaging/test installs.
foreach(name guards http load models replies schemas tools)
    add_test(NAME api_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR}/test-venv ${name}_test)
    set_tests_properties(api_${name} PROPERTIES TIMEOUT ${test_seconds} SKIP_RETURN_CODE 77 FIXTURES_REQUIRED real_model
        ENVIRONMENT "PARLOR_CLI=$<TARGET_FILE:parlor-cli>;PARLOR_TEST_MODEL=${PARLOR_TEST_MODEL};PARLOR_PUBLIC_DATA=${PARLOR_PUBLIC_DATA}")
endforeach()
# It watches the server's memory, and ASan would hold on to what has been freed and to frames that have returned.
set_property(TEST api_load APPEND PROPERTY ENVIRONMENT
    ASAN_OPTIONS=quarantine_size_mb=0:detect_stack_use_after_return=0)
