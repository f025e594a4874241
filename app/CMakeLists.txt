# Most of this code waits for the engine, the disk or the user. The folders that compute ask for more.
parlor_optimise(-O1)

add_subdirectory(storage)
add_subdirectory(pictures)
add_subdirectory(documents)
add_subdirectory(library/core)
add_subdirectory(tools)
add_subdirectory(scheduler)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(desktop)
add_subdirectory(worker)
