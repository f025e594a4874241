find_package(Boost 1.74 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# The HTTP API, which the window and parlor-cli share. It is free of Qt, but for its look into the model library.
add_library(parlor_server STATIC
    access.cpp body_encoding.cpp fields.cpp job.cpp library_models.cpp listener.cpp messages.cpp model_files.cpp
    model_names.cpp models.cpp reply_filter.cpp request.cpp responses.cpp runner.cpp server.cpp)
target_link_libraries(parlor_server PUBLIC parlor_engine PRIVATE parlor_library Boost::headers ZLIB::ZLIB)
# It mostly waits for the network, so optimising its templates would only slow the build.
set_source_files_properties(listener.cpp PROPERTIES COMPILE_OPTIONS -O0)
