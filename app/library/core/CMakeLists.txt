find_package(Qt6 6.4 REQUIRED COMPONENTS Concurrent Network)
find_package(QCoro6 REQUIRED COMPONENTS Core)

# What the window and parlor-cli share of the model library.
add_library(parlor_library STATIC
    discovery.cpp downloader.cpp header_check.cpp helper_files.cpp hub.cpp hub_client.cpp library_settings.cpp
    own_downloads.cpp patience.cpp places.cpp prospects.cpp variants.cpp verdicts.cpp)
target_precompile_headers(parlor_library PRIVATE ${common_qt_headers})
target_link_libraries(parlor_library PUBLIC parlor_storage Qt6::Concurrent Qt6::Network QCoro6::Core)
