parlor_add_test(chats LIBRARIES parlor_app)
parlor_add_test(inference REAL_MODEL LIBRARIES parlor_app)
parlor_add_test(library SOURCES mock_hub.cpp LIBRARIES parlor_app)
parlor_add_test(settings LIBRARIES parlor_app)
