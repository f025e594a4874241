find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)
find_program(XVFB_RUN xvfb-run)

add_executable(desktop_test desktop_test.cpp)
set_target_properties(desktop_test PROPERTIES AUTOMOC ON)
target_link_libraries(desktop_test PRIVATE parlor_test_support Qt6::Gui)
target_compile_definitions(desktop_test PRIVATE
    PARLOR_PROGRAM="$<TARGET_FILE:parlor>" PARLOR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(desktop_test parlor)

# On a display of its own, never the user's.
add_test(NAME desktop COMMAND ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1280x800x24" $<TARGET_FILE:desktop_test>)
set_tests_properties(desktop PROPERTIES FIXTURES_REQUIRED real_model TIMEOUT ${test_seconds})

add_executable(first_day_test first_day_test.cpp ../app/mock_hub.cpp)
set_target_properties(first_day_test PROPERTIES AUTOMOC ON)
target_link_libraries(first_day_test PRIVATE parlor_app parlor_appplugin parlor_model_support)
add_test(NAME first_day COMMAND ${XVFB_RUN} --auto-servernum "--server-args=-screen 0 1280x800x24" $<TARGET_FILE:first_day_test>)
set_tests_properties(first_day PROPERTIES FIXTURES_REQUIRED real_model TIMEOUT ${test_seconds})
