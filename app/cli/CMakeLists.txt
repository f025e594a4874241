find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)

add_executable(parlor-cli
    main.cpp files.cpp interruption.cpp line_editor.cpp messages.cpp model_options.cpp streaming.cpp terminal.cpp
    bench.cpp chat.cpp generate.cpp inspect.cpp logits.cpp perplexity.cpp template.cpp tokenize.cpp)
target_link_libraries(parlor-cli PRIVATE parlor_engine CLI11::CLI11 PkgConfig::LIBEDIT)

# Apart, so that only these commands are compiled with Qt.
add_library(parlor_cli_library STATIC documents.cpp list.cpp pull.cpp rm.cpp serve.cpp)
target_link_libraries(parlor_cli_library PRIVATE parlor_documents parlor_library parlor_server)
target_link_libraries(parlor-cli PRIVATE parlor_cli_library)
