find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)

parlor_add_test(desktop REAL_MODEL OWN_DISPLAY LIBRARIES Qt6::Gui)
target_compile_definitions(desktop_test PRIVATE
    PARLOR_PROGRAM="$<TARGET_FILE:parlor>" PARLOR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(desktop_test parlor)

parlor_add_test(first_day REAL_MODEL OWN_DISPLAY SOURCES ../app/mock_hub.cpp
    LIBRARIES parlor_app parlor_appplugin parlor_model_support)

foreach(name IN ITEMS controls file_dialog settings_window small_screen)
    parlor_add_test(${name} LIBRARIES parlor_app parlor_appplugin parlor_model_support)
endforeach()
