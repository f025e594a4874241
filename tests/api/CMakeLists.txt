# These drive parlor-cli serve with real clients, which packaging/test installs in test-venv. Tests that may skip
# have modules of their own, so that the others still count.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
list(TRANSFORM modules REPLACE "_test\\.py$" "")
foreach(name IN LISTS modules)
    add_test(NAME api_${name}
        COMMAND ${PROJECT_BINARY_DIR}/test-venv/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${name}_test)
    set_tests_properties(api_${name} PROPERTIES TIMEOUT ${test_seconds} SKIP_RETURN_CODE 77
        ENVIRONMENT "PARLOR_CLI=$<TARGET_FILE:parlor-cli>;PARLOR_TEST_MODEL=${PARLOR_TEST_MODEL};PARLOR_PUBLIC_DATA=${PARLOR_PUBLIC_DATA}")
endforeach()
set_tests_properties(api_real_model PROPERTIES FIXTURES_REQUIRED real_model)
# It watches the server's memory, and ASan would hold on to what has been freed and to frames that have returned.
set_property(TEST api_load APPEND PROPERTY ENVIRONMENT
    ASAN_OPTIONS=quarantine_size_mb=0:detect_stack_use_after_return=0)
