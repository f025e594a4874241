# shellcheck shell=bash
# Builds the libraries for Windows from Debian's sources, into $prefix. A build that was cut off goes on where it was.

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
work=${XDG_CACHE_HOME:-$HOME/.cache}/parlor-windows
prefix=$work/prefix
# For large libraries that the engine does not use, which then compile sooner.
quickly="-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG"

# With lists of its own, since the system's seldom have sources, and so that it needs no root.
own_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_sources() {
    mkdir -p "$work/apt/lists/partial"
    # shellcheck disable=SC2016 # They are apt's fields.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Label: Debian' |
        sort -u >"$work/apt/sources.list"
    [[ -s $work/apt/sources.list ]] || die "apt knows no mirror of Debian. Run apt-get update, and try again."
    own_apt update
}

# unpack NAME leaves Debian's source package of that name in $work/NAME/source.
unpack() {
    [[ ! -d $work/$1/source ]] || return 0
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1"
    (cd "$work/$1" && own_apt source --only-source --download-only "$1" &&
        dpkg-source -q --no-check --extract ./*.dsc unpacked && mv unpacked source)
}

# cross_configure SOURCE BUILD OPTION...
cross_configure() {
    cmake -S "$1" -B "$2" -G Ninja --toolchain "$here/mingw.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib "${@:3}"
}

# with_cmake FOLDER OPTION... builds the project in that folder of the source.
with_cmake() {
    cross_configure "source/$1" build -DBUILD_SHARED_LIBS=ON "${@:2}"
    cmake --build build --parallel "$(job_count)"
    cmake --install build
}

make_xxhash() {
    with_cmake cmake_unofficial -DBUILD_SHARED_LIBS=OFF -DXXHASH_BUILD_XXHSUM=OFF
    # Debian's sources have /usr there.
    sed -i "s|^prefix=.*|prefix=$prefix|" "$prefix/lib/pkgconfig/libxxhash.pc"
}

# The engine multiplies floats alone, and its threads would have to take turns with a library that was built for one.
make_openblas() {
    # Its threads for Windows name the other types' sizes even where those are left out.
    local sizes=(-D{D,C,Z}GEMM_{P,Q}"=0")
    local options=(CC="x86_64-w64-mingw32-gcc-posix -Wa,-muse-unaligned-vector-move ${sizes[*]}" HOSTCC=gcc CROSS=1
        CROSS_SUFFIX=x86_64-w64-mingw32- BINARY=64 TARGET=PRESCOTT DYNAMIC_ARCH=1
        DYNAMIC_LIST="NEHALEM SANDYBRIDGE HASWELL SKYLAKEX" BUILD_SINGLE=1 NOFORTRAN=1 NO_LAPACK=1 NO_SHARED=1
        USE_THREAD=1 NUM_THREADS=128 PREFIX="$prefix")
    make -C source -j "$(job_count)" "${options[@]}" libs
    make -C source "${options[@]}" install
}

# Its sources are first joined into one file, by tools that run here.
make_sqlite() {
    (cd source && ./configure --disable-tcl --enable-fts5 && make sqlite3.c)
    x86_64-w64-mingw32-gcc-posix -O2 -shared -DSQLITE_ENABLE_{FTS5,COLUMN_METADATA} source/sqlite3.c \
        -o "$prefix/bin/libsqlite3.dll" -Wl,--out-implib,"$prefix/lib/libsqlite3.dll.a"
    cp source/sqlite3.h "$prefix/include"
}

# ICU's own build would first compile all of it for this system, to get tools that Debian already has.
make_icu() {
    local tables
    tables=$(basename source/source/data/in/icudt*l.dat)
    # Parlor reads those for encodings, and for numbers.
    icupkg --list "source/source/data/in/$tables" | grep -E '^(brkitr|coll|lang|region|translit|unit|zone)/' >unread.txt
    icupkg --remove unread.txt "source/source/data/in/$tables" "$tables"
    cp "$here/icu.cmake" source/CMakeLists.txt
    with_cmake . -DTABLES="$PWD/$tables" "$quickly"
}

# The library alone, without its many programs.
make_qpdf() {
    cross_configure source build -DBUILD_STATIC_LIBS=OFF -DUSE_IMPLICIT_CRYPTO=OFF -DREQUIRE_CRYPTO_NATIVE=ON "$quickly"
    cmake --build build --parallel "$(job_count)" --target libqpdf
    cmake --install build/libqpdf
    cmake --install build/include
}

# library NAME COMMAND... runs the command in $work/NAME, unless it has succeeded there.
library() {
    local folder=$work/$1
    [[ ! -f $folder/done || $(<"$folder/done") != "${*:2}" ]] || return 0
    say "Building $1 for Windows. Its log is $folder/log."
    unpack "$1"
    (
        trap 'say "That failed." 2>&3' ERR
        set -E
        cd "$folder" || exit
        "${@:2}"
    ) 3>&2 >"$folder/log" 2>&1
    echo "${*:2}" >"$folder/done"
}

# These are the same for every system. Their own CMake files would bring all of /usr/include along.
lend_headers() {
    local target folder
    mkdir -p "$prefix/include"
    ln -sfn /usr/include/{vulkan,vk_video,boost,CLI} "$prefix/include"
    for target in Boost::headers CLI11::CLI11; do
        folder=$prefix/lib/cmake/${target%::*}
        [[ ! -d $folder ]] || continue
        mkdir -p "$folder"
        echo "set(PACKAGE_VERSION_COMPATIBLE TRUE)" >"$folder/${target%::*}ConfigVersion.cmake"
        echo "add_library($target INTERFACE IMPORTED)" >"$folder/${target%::*}Config.cmake"
    done
}

build_engine_libraries() {
    library fmtlib with_cmake . -DFMT_TEST=OFF -DFMT_DOC=OFF -DBUILD_SHARED_LIBS=OFF
    library spdlog with_cmake . -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF -DBUILD_SHARED_LIBS=OFF
    library nlohmann-json3 with_cmake . -DJSON_BuildTests=OFF
    library utf8proc with_cmake .
    library xxhash make_xxhash
    library openblas make_openblas
}

build_shared_libraries() {
    library pcre2 with_cmake . -DBUILD_STATIC_LIBS=OFF -DPCRE2_BUILD_PCRE2_16=ON -DPCRE2_SUPPORT_JIT=ON \
        -DPCRE2_BUILD_{TESTS,PCRE2GREP}=OFF
    library libjpeg-turbo with_cmake . -DENABLE_STATIC=OFF -DWITH_{TURBOJPEG,SIMD}=OFF
    library libpng1.6 with_cmake . -DPNG_{STATIC,TESTS,TOOLS}=OFF
    library freetype with_cmake . -DFT_DISABLE_HARFBUZZ=ON
    library harfbuzz with_cmake . -DHB_BUILD_SUBSET=OFF "$quickly"
    library sqlite3 make_sqlite
}

build_qt() {
    local options=(-DQT_UNITY_BUILD=ON -DQT_GENERATE_SBOM=OFF "$quickly")
    # Qt Quick draws through Direct3D, and HTTPS is Windows' own. Debian leaves out the headers for tablets.
    library qt6-base with_cmake . "${options[@]}" -DINPUT_opengl=no \
        -DFEATURE_{widgets,dbus,xml,vulkan,icu,openssl,sql_odbc,direct2d1_1,tuiotouch,tabletevent}=OFF \
        -DFEATURE_system_{sqlite,jpeg,png,freetype,harfbuzz,zlib,pcre2}=ON
    library qt6-svg with_cmake . "${options[@]}"
    library qt6-declarative with_cmake . "${options[@]}" \
        -DFEATURE_quickcontrols2_{fusion,imagine,material,universal,fluentwinui3,windows}=OFF \
        -DFEATURE_{qml_debug,qml_xmllistmodel,qml_table_model,quick_particles,quick_designer,quick_canvas}=OFF
    library qt6-imageformats with_cmake . "${options[@]}"
    library qcoro with_cmake . -DUSE_QT_VERSION=6 -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
        -DQCORO_{BUILD_EXAMPLES,WITH_{QTNETWORK,QTWEBSOCKETS,QTQUICK,QML,QTTEST}}=OFF
}

build_document_libraries() {
    library md4c with_cmake . -DBUILD_MD2HTML_EXECUTABLE=OFF
    library uchardet with_cmake . -DBUILD_{BINARY,STATIC}=OFF -DCMAKE_POLICY_VERSION_MINIMUM=3.5
    library libzip with_cmake . -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF
    library libxml2 with_cmake . -DLIBXML2_WITH_{ICONV,LZMA,PYTHON,HTTP,FTP,PROGRAMS,TESTS,MODULES}=OFF
    library icu make_icu
    library qpdf make_qpdf
    library openjpeg2 with_cmake . -DBUILD_{CODEC,STATIC_LIBS}=OFF
    library poppler with_cmake . -DBUILD_{GTK,QT5,QT6,CPP,MANUAL}_TESTS=OFF "$quickly" \
        -DENABLE_{BOOST,CPP,GLIB,QT5,QT6,LCMS,LIBCURL,LIBTIFF,NSS3,GPGME}=OFF
}

build_libraries() {
    list_sources
    lend_headers
    build_engine_libraries
    build_shared_libraries
    build_qt
    build_document_libraries
}
