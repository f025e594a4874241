# shellcheck shell=bash disable=SC2154
# What the self-contained packages for Linux and for Windows both carry, in the folder $top.

# shellcheck disable=SC2034 # Both scripts read it.
qml_modules=(QtQml{,/Models,/WorkerScript} QtQuick{,/Layouts,/Templates,/Window,/Controls{,/impl,/Basic{,/impl}}})
declare -A origins

built_version() {
    sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt"
}

# carry FILE... FOLDER copies the system's files and folders there, and remembers where each file came from.
carry() {
    local file
    mkdir -p "${@: -1}"
    cp --recursive --dereference "$@"
    while read -r file; do
        origins[$file]=1
    done < <(find -L "${@:1:$#-1}" -type f -exec realpath {} +)
}

add_data() {
    local file
    for file in javascript/highlight.js/highlight.min.js javascript/katex/{katex.min.js,contrib/mhchem.js} poppler/cMap \
        texmf/fonts/opentype/public/lm-math/latinmodern-math.otf; do
        carry "/usr/share/$file" "$top/share/${file%/*}"
    done
    carry /usr/share/fonts/opentype/inter/Inter-{Regular,Italic,Medium,{SemiBold,Bold}{,Italic}}.otf "$top/share/parlor/fonts"
}

add_licences() {
    local licences=$top/share/licences files packages package
    # The others are compiled into the programs.
    files=("${!origins[@]}" /usr/share/aglfn/glyphlist.txt
        /usr/include/{boost/version.hpp,CLI/CLI.hpp,nlohmann/json.hpp,qcoro6/qcoro/qcorotask.h,vulkan/vulkan.h})
    # A package may know its file by the name that it had before /lib became a link to /usr/lib.
    mapfile -t packages < <(dpkg-query --search "${files[@]}" "${files[@]#/usr}" 2>/dev/null | cut -d: -f1 | sort -u)
    mkdir "$licences"
    for package in "${packages[@]}"; do
        cp "/usr/share/doc/$package/copyright" "$licences/$package"
    done
    cp --recursive --dereference /usr/share/common-licenses "$licences"
    {
        echo "Parlor carries files of these Debian packages. Their sources are at https://snapshot.debian.org/package/."
        # shellcheck disable=SC2016 # They are dpkg's fields.
        dpkg-query --show --showformat '${Package}: ${source:Package} ${source:Version}\n' "${packages[@]}"
    } >"$licences/README"
}
