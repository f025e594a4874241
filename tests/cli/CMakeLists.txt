parlor_add_test(cli REAL_MODEL SOURCES terminal.cpp)
add_dependencies(cli_test parlor-cli)
target_compile_definitions(cli_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")
