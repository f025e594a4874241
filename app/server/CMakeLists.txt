find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

# The HTTP API, which the window and parlor-cli share. It is free of Qt, but for its look into the model library.
add_library(parlor_server STATIC
    access.cpp fields.cpp job.cpp library_models.cpp listener.cpp messages.cpp model_files.cpp model_names.cpp
    models.cpp reply_filter.cpp request.cpp responses.cpp runner.cpp server.cpp)
target_link_libraries(parlor_server PUBLIC parlor_engine PRIVATE parlor_library PkgConfig::httplib)
if(httplib_VERSION VERSION_GREATER_EQUAL 0.18)
    set_source_files_properties(listener.cpp PROPERTIES COMPILE_DEFINITIONS PARLOR_HTTPLIB_TAKES_ADDRESSES)
    # Its header's thread pool calls OpenSSL, which its pkg-config file leaves out.
    if("-DCPPHTTPLIB_OPENSSL_SUPPORT" IN_LIST httplib_CFLAGS)
        pkg_check_modules(libcrypto REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
        target_link_libraries(parlor_server PRIVATE PkgConfig::libcrypto)
    endif()
endif()
