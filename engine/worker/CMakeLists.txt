target_sources(parlor_engine PRIVATE mpi_setup.cpp private_network.cpp rank.cpp relay.cpp stage_thread.cpp worker.cpp)
