target_sources(parlor_engine PRIVATE child_process.cpp control_groups.cpp cores.cpp cpu.cpp enclosure.cpp
    local_socket.cpp mapped_file.cpp memory.cpp private_file.cpp process.cpp profile.cpp replace_file.cpp terminal.cpp
    thread_pool.cpp tunnel.cpp)
