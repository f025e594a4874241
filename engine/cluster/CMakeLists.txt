target_sources(parlor_engine PRIVATE checksum.cpp cluster.cpp host_names.cpp inspection.cpp launch.cpp messages.cpp
    processes.cpp remote_sequence.cpp shares.cpp stage.cpp survey.cpp)
