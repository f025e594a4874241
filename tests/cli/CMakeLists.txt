parlor_add_test(cli REAL_MODEL SOURCES terminal.cpp)
add_dependencies(cli_test parlor-cli)
target_compile_definitions(cli_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")

parlor_add_test(cli_input)
add_dependencies(cli_input_test parlor-cli)
target_compile_definitions(cli_input_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")

parlor_add_test(cli_documents)
add_dependencies(cli_documents_test parlor-cli)
target_compile_definitions(cli_documents_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")

find_package(Qt6 6.4 REQUIRED COMPONENTS Network)
parlor_add_test(cli_library SOURCES ../app/mock_hub.cpp LIBRARIES Qt6::Network)
add_dependencies(cli_library_test parlor-cli)
target_compile_definitions(cli_library_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")

parlor_add_test(cli_completion SOURCES terminal.cpp)
add_dependencies(cli_completion_test parlor-cli)
target_compile_definitions(cli_completion_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>"
    PARLOR_COMPLETIONS="${PROJECT_SOURCE_DIR}/packaging/completions")
