parlor_add_test(content LIBRARIES parlor_app parlor_appplugin)
target_compile_definitions(content_test PRIVATE PARLOR_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/sample.md")
parlor_add_test(markdown LIBRARIES parlor_app)
parlor_add_test(maths LIBRARIES parlor_app parlor_appplugin)
