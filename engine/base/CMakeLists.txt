target_sources(parlor_engine PRIVATE control_groups.cpp cores.cpp cpu.cpp mapped_file.cpp memory.cpp private_file.cpp
    process.cpp profile.cpp terminal.cpp thread_pool.cpp)
