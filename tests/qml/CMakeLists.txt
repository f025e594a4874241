parlor_add_test(window SOURCES ../app/mock_hub.cpp LIBRARIES parlor_app parlor_appplugin)
