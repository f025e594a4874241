parlor_add_test(tool_servers LIBRARIES parlor_tools)
target_compile_definitions(tool_servers_test PRIVATE SCRIPTED_SERVER="${CMAKE_CURRENT_SOURCE_DIR}/scripted_server.py")
parlor_add_test(tools_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)
target_compile_definitions(tools_window_test PRIVATE TOOL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")

# These drive parlor-cli. packaging/test installs the official SDK's two versions in mcp1-venv and mcp2-venv.
foreach(name arithmetic chat command real_servers)
    add_test(NAME tools_${name} COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/api/run.py ${name}_test)
    set_tests_properties(tools_${name} PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT
        "PARLOR_CLI=$<TARGET_FILE:parlor-cli>;PARLOR_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
