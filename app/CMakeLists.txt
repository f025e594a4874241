add_subdirectory(library/core)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(desktop)
