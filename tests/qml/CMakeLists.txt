parlor_add_test(window SOURCES ../app/mock_hub.cpp LIBRARIES parlor_app parlor_appplugin)

parlor_add_test(inside_view LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(access LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_translations(access_test ${CMAKE_CURRENT_SOURCE_DIR}/parlor_he.ts)
parlor_add_test(files_and_find LIBRARIES parlor_app parlor_appplugin parlor_model_support)
