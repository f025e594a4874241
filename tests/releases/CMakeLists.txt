parlor_add_test(releases LIBRARIES parlor_app)
target_compile_definitions(releases_test PRIVATE PARLOR_RELEASES="${CMAKE_CURRENT_SOURCE_DIR}")
