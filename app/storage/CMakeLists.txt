# Writing small files safely, for the window and parlor-cli.
add_library(parlor_storage STATIC)
parlor_add_sources(parlor_storage .)
target_link_libraries(parlor_storage PUBLIC parlor_system)
