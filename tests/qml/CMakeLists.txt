parlor_add_test(window SOURCES ../app/mock_hub.cpp LIBRARIES parlor_app parlor_appplugin)
# The welcome page would list models of the developer's in place of the catalogue.
set_tests_properties(window PROPERTIES ENVIRONMENT
    "HF_HUB_CACHE=/nonexistent;LLAMA_CACHE=/nonexistent;OLLAMA_MODELS=/nonexistent")

parlor_add_test(library_window SOURCES ../app/mock_hub.cpp LIBRARIES parlor_app parlor_appplugin)
parlor_add_test(inside_view LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(access LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_translations(access_test ${CMAKE_CURRENT_SOURCE_DIR}/parlor_he.ts)
parlor_add_test(files_and_find LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(documents LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(pictures_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(projects_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(tidying LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(versions LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(api_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)
parlor_add_test(soak LIBRARIES parlor_app parlor_appplugin parlor_model_support)
