# shellcheck shell=bash disable=SC2154
# Installs the system's packages.

# Runs a shell command as root, in whichever way this user can.
as_root() {
    if [[ $(id -u) == 0 ]]; then
        sh -c "$1"
    elif sudo -n true 2>/dev/null; then
        sudo -n sh -c "$1"
    elif ! (: </dev/tty) 2>/dev/null; then
        die "Installing needs root, and there is no terminal to ask for a password. Run this as root, then try again:
  $1"
    elif command -v sudo >/dev/null && sudo -v; then
        sudo sh -c "$1"
    else
        # Debian's installer leaves sudo out when root has a password.
        say "sudo is not available to you, so this asks for root's password."
        su -l root -c "$1" </dev/tty
    fi
}

# Prints debian, fedora, arch or nothing, for this system or the one that it is made from.
system_family() {
    grep -E '^ID(_LIKE)?=' "${PARLOR_OS_RELEASE:-/etc/os-release}" | grep -owE 'debian|ubuntu|fedora|arch' |
        sed -n '1{s/ubuntu/debian/;p}' || true
}

# Ubuntu 24.04 has the Qt of Debian 12, and all that is later has its parts split as 13 has.
debian_release() {
    grep -qE 'CODENAME="?(bookworm|noble)' "${PARLOR_OS_RELEASE:-/etc/os-release}" && echo 12 || echo 13
}

# name_in FAMILY PACKAGE prints that family's name for Debian's package, or a dash.
name_in() {
    local pattern fedora arch
    [[ $1 != debian ]] || { echo "$2" && return; }
    while read -r pattern fedora arch; do
        # shellcheck disable=SC2053 # It is a pattern.
        [[ $2 == $pattern ]] || continue
        [[ $1 == fedora ]] && echo "$fedora" || echo "$arch"
        return
    done <"$root/packaging/package-names.txt"
    say "Install what this system has for Debian's $2."
    echo -
}

installed_packages() {
    # shellcheck disable=SC2016 # They are dpkg's fields.
    case $1 in
    debian) dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' ;;
    fedora) rpm --query --all --queryformat '%{NAME}\n' ;;
    arch) pacman --query --quiet ;;
    esac
}

install_command() {
    case $1 in
    # One unreachable source fails the update, although the packages may well come from the others.
    debian) echo "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
--no-remove -o DPkg::Lock::Timeout=300" ;;
    fedora) echo "dnf install --assumeyes" ;;
    # Arch's lists may be refreshed only with an upgrade of everything, which is for the user to choose.
    arch) echo "pacman --sync --needed --noconfirm" ;;
    esac
}

# install_packages GROUP... installs what is missing from those groups of packages.txt.
install_packages() {
    local family release group name reason installed missing=() reasons=''
    family=$(system_family)
    if [[ -z $family ]]; then
        say "This system's packages are unknown to Parlor. If the build fails, install those of packaging/packages.txt."
        return
    fi
    release=$(debian_release)
    installed=$'\n'$(installed_packages "$family")$'\n-\n'
    while read -r group name reason; do
        [[ " $* " == *" ${group%":$release"} "* ]] || continue
        name=$(name_in "$family" "$name")
        [[ $installed != *$'\n'"$name"$'\n'* ]] || continue
        missing+=("$name")
        reasons+=$(printf '\n  %-32s%s' "$name" "$reason")
    done <"$root/packaging/packages.txt"

    ((${#missing[@]} > 0)) || return 0
    say "Installing these packages, which is the only step that needs root:$reasons"
    as_root "$(install_command "$family") ${missing[*]}" >&2 || die "The packages could not be installed."
}
