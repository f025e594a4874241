parlor_add_test(content LIBRARIES parlor_app parlor_appplugin)
target_compile_definitions(content_test PRIVATE PARLOR_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/sample.md")
parlor_add_test(markdown LIBRARIES parlor_app)
parlor_add_test(maths LIBRARIES parlor_app parlor_appplugin)
parlor_add_test(code_window LIBRARIES parlor_app parlor_appplugin parlor_model_support)

# PDFium and libxml2 read the files back.
find_package(Qt6 6.4 REQUIRED COMPONENTS Pdf)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libxml REQUIRED IMPORTED_TARGET libxml-2.0)
parlor_add_test(printing LIBRARIES parlor_app Qt6::Pdf PkgConfig::libxml)
