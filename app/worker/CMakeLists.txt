if(PARLOR_WORKER)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI COMPONENTS CXX)
endif()
if(NOT PARLOR_WORKER OR NOT MPI_CXX_FOUND)
    message(STATUS "parlor-worker is left out. To spread a model over machines, it needs libopenmpi-dev, openmpi-bin "
        "and PARLOR_WORKER=ON.")
    return()
endif()

add_executable(parlor-worker)
parlor_add_sources(parlor-worker .)
target_link_libraries(parlor-worker PRIVATE parlor_engine MPI::MPI_CXX)
# So that neither program is ever left with an older worker.
add_dependencies(parlor parlor-worker)
add_dependencies(parlor-cli parlor-worker)
