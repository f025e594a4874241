# shellcheck shell=bash
# Builds the libraries for Windows from Debian's sources, into $prefix. A build that was cut off goes on where it was.

work=${XDG_CACHE_HOME:-$HOME/.cache}/parlor-windows
prefix=$work/prefix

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
    cmake -S "$1" -B "$2" -G Ninja --toolchain "$(dirname -- "${BASH_SOURCE[0]}")/mingw.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib "${@:3}"
}

# with_cmake FOLDER OPTION... builds the project in that folder of the source.
with_cmake() {
    cross_configure "source/$1" build "${@:2}"
    cmake --build build --parallel "$(job_count)"
    cmake --install build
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

# library NAME COMMAND... runs the command in $work/NAME, unless it has succeeded there.
library() {
    local folder=$work/$1
    [[ ! -f $folder/done || $(<"$folder/done") != "${*:2}" ]] || return 0
    say "Building $1 for Windows. Its log is $folder/log."
    unpack "$1"
    (
        cd "$folder" || exit
        "${@:2}"
    ) >"$folder/log" 2>&1
    echo "${*:2}" >"$folder/done"
}

build_libraries() {
    list_sources
    library fmtlib with_cmake . -DFMT_TEST=OFF -DFMT_DOC=OFF
    library spdlog with_cmake . -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF
    library nlohmann-json3 with_cmake . -DJSON_BuildTests=OFF
    library pcre2 with_cmake . -DBUILD_SHARED_LIBS=ON -DBUILD_STATIC_LIBS=OFF -DPCRE2_BUILD_PCRE2_16=ON \
        -DPCRE2_SUPPORT_JIT=ON -DPCRE2_BUILD_TESTS=OFF -DPCRE2_BUILD_PCRE2GREP=OFF
    library utf8proc with_cmake . -DBUILD_SHARED_LIBS=ON
    library xxhash with_cmake cmake_unofficial -DBUILD_SHARED_LIBS=OFF -DXXHASH_BUILD_XXHSUM=OFF
    library openblas make_openblas
    # Qt Test, for the engine's tests.
    library qt6-base with_cmake . -DFEATURE_{gui,widgets,network,sql,dbus,xml,concurrent}=OFF \
        -DCMAKE_CXX_FLAGS_RELEASE=-O1
    # These headers are the same for every system.
    ln -sfn /usr/include/vulkan /usr/include/vk_video "$prefix/include"
}
