parlor_add_test(shares LIBRARIES parlor_engine)

parlor_add_test(cluster LIBRARIES parlor_model_support)
add_dependencies(cluster_test parlor-cli)

# Empty without the worker, and the tests that need it then fail.
set(worker $<$<TARGET_EXISTS:parlor-worker>:$<TARGET_FILE_DIR:parlor-cli>/parlor-worker>)
target_compile_definitions(cluster_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>" PARLOR_WORKER="${worker}")

add_test(NAME cluster_network COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/network_test.sh
    $<TARGET_FILE:parlor-cli> $<TARGET_FILE:cluster_test> ${worker})
set_tests_properties(cluster_network PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${test_seconds})

parlor_add_test(hosts_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)
target_compile_definitions(hosts_window_test PRIVATE PARLOR_WORKER="${worker}")
add_dependencies(hosts_window_test parlor-cli)
