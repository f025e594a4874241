target_sources(parlor_engine PRIVATE cluster.cpp host_names.cpp inspection.cpp launch.cpp messages.cpp
    remote_sequence.cpp shares.cpp stage.cpp survey.cpp)
