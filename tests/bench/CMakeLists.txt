add_executable(kernel_bench kernel_bench.cpp ceilings.cpp)
target_link_libraries(kernel_bench PRIVATE parlor_engine)

add_executable(stop_bench stop_bench.cpp)
target_link_libraries(stop_bench PRIVATE parlor_engine)

add_executable(draft_bench draft_bench.cpp)
target_link_libraries(draft_bench PRIVATE parlor_engine)

add_executable(restart_bench restart_bench.cpp)
target_link_libraries(restart_bench PRIVATE parlor_engine)

add_executable(sampler_bench sampler_bench.cpp)
target_link_libraries(sampler_bench PRIVATE parlor_engine)

add_executable(tools_bench tools_bench.cpp sample_tools.cpp)
target_link_libraries(tools_bench PRIVATE parlor_engine)
target_compile_definitions(tools_bench PRIVATE PARLOR_TOOL_QUESTIONS="${CMAKE_CURRENT_SOURCE_DIR}/tool_questions.json")

add_executable(chats_bench chats_bench.cpp)
target_link_libraries(chats_bench PRIVATE parlor_app parlor_appplugin)

add_executable(window_bench window_bench.cpp)
target_link_libraries(window_bench PRIVATE parlor_app parlor_appplugin Qt6::Test)
target_compile_definitions(window_bench PRIVATE PARLOR_PROGRAM="$<TARGET_FILE:parlor>")
add_dependencies(window_bench parlor)

add_executable(wait_bench wait_bench.cpp)
target_link_libraries(wait_bench PRIVATE parlor_app)

add_executable(search_bench search_bench.cpp)
target_link_libraries(search_bench PRIVATE parlor_app)

add_executable(project_bench project_bench.cpp)
target_link_libraries(project_bench PRIVATE parlor_app parlor_appplugin Qt6::Test)

add_executable(kill_bench kill_bench.cpp)
target_link_libraries(kill_bench PRIVATE parlor_app)

add_executable(history_bench history_bench.cpp)
target_link_libraries(history_bench PRIVATE parlor_app)

add_executable(api_bench api_bench.cpp)
target_link_libraries(api_bench PRIVATE parlor_app parlor_appplugin Qt6::Test)

add_executable(growth_bench growth_bench.cpp)
target_link_libraries(growth_bench PRIVATE parlor_app parlor_appplugin)

add_executable(cluster_bench cluster_bench.cpp)
target_link_libraries(cluster_bench PRIVATE parlor_test_support)
target_compile_definitions(cluster_bench PRIVATE PARLOR_WORKER="$<TARGET_FILE_DIR:parlor-cli>/parlor-worker")
