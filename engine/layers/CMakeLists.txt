set(sources attend.cpp attention.cpp feed_forward.cpp linear.cpp norm.cpp rope.cpp workspace.cpp)
target_sources(parlor_engine PRIVATE ${sources})
# -O2 leaves their loops over a row scalar.
set_source_files_properties(${sources} TARGET_DIRECTORY parlor_engine PROPERTIES COMPILE_OPTIONS -O3)
