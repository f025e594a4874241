target_sources(parlor_engine PRIVATE cpu.cpp input_checks.cpp paths.cpp profile.cpp system/child_process.cpp
    system/control_groups.cpp system/cores.cpp system/enclosure.cpp system/local_socket.cpp system/mapped_file.cpp
    system/memory.cpp system/pages.cpp system/private_file.cpp system/process.cpp system/replace_file.cpp
    system/tunnel.cpp thread_pool.cpp)
