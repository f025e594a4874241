target_sources(parlor_engine PRIVATE cpu.cpp mapped_file.cpp memory.cpp process.cpp profile.cpp terminal.cpp thread_pool.cpp)
