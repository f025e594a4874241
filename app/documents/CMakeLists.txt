find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(document_libraries REQUIRED IMPORTED_TARGET freetype2 icu-i18n icu-uc libqpdf libxml-2.0 uchardet)
# Where it has no package of its own, it comes with TeX.
find_file(PARLOR_GLYPH_LIST glyphlist.txt REQUIRED DOC "The Adobe Glyph List" NO_CMAKE_FIND_ROOT_PATH PATHS /usr
    PATH_SUFFIXES share/aglfn share/texmf-dist/fonts/map/glyphlist share/texlive/texmf-dist/fonts/map/glyphlist)

# The readers of attached files, which the window and parlor-cli share. They need no display. excerpts/ is the window's.
add_library(parlor_documents STATIC)
parlor_add_sources(parlor_documents . EXCEPT excerpts)
set_target_properties(parlor_documents PROPERTIES AUTOMOC ON)
target_precompile_headers(parlor_documents PRIVATE <QCoreApplication> <QHash> <QMap> <QRectF> <QRegularExpression>
    <QXmlStreamReader> <span> <stop_token>)
target_link_libraries(parlor_documents PUBLIC parlor_pictures
    PRIVATE parlor_storage PkgConfig::document_libraries PkgConfig::libzip)
# This opts out of a class that qpdf 11 warns about.
target_compile_definitions(parlor_documents PRIVATE POINTERHOLDER_TRANSITION=4)
# Clang cannot read the headers of Debian 12's qpdf as C++20.
set_property(SOURCE pdf/file.cpp APPEND PROPERTY COMPILE_OPTIONS -std=c++17)
set_source_files_properties(pdf/file.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

set_source_files_properties(${PARLOR_GLYPH_LIST} PROPERTIES QT_RESOURCE_ALIAS glyphlist.txt)
qt_add_resources(parlor_documents glyph_list PREFIX /documents FILES ${PARLOR_GLYPH_LIST})
