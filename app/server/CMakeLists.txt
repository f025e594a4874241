find_package(Boost 1.74 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# The HTTP API, which the window and parlor-cli share. It is free of Qt, but for its look into the model library.
add_library(parlor_server STATIC)
parlor_add_sources(parlor_server .)
target_link_libraries(parlor_server PUBLIC parlor_scheduler PRIVATE parlor_library parlor_pictures
    Boost::headers ZLIB::ZLIB "$<$<PLATFORM_ID:Windows>:ws2_32;mswsock>")
# They mostly wait for the network or the engine, so optimising their templates would only slow the build.
file(GLOB own_sources CONFIGURE_DEPENDS *.cpp)
parlor_optimise(-Og ${own_sources} http/listener.cpp dialects work)
