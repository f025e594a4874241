# shellcheck shell=bash
# Sourced by network_test.sh, as the first process of its namespaces. Makes a switch with four hosts on it: this one
# (desk), attic and cellar.lan with SSH servers, and stranger. Root and the ordinary user ada have keys to the servers.

: "${scratch:?}"
chmod 755 "$scratch"
ada=61234
# SSH takes the home folder from here, and not from the environment.
printf '%s\n' "root:x:0:0::$scratch/root:/bin/sh" "ada:x:$ada:$ada::$scratch/ada:/bin/sh" >"$scratch/passwd"
printf '%s\n' root:x:0: "ada:x:$ada:" >"$scratch/group"
printf '%s\n' '127.0.0.1 localhost' '192.0.2.1 desk' '192.0.2.2 attic' '192.0.2.3 cellar.lan' '192.0.2.9 absent' \
    >"$scratch/hosts"
for file in passwd group hosts; do
    mount --bind "$scratch/$file" /etc/$file
done
# As Debian makes it, whatever this machine does.
mount -t tmpfs -o mode=755 none /dev/net
mknod -m 666 /dev/net/tun c 10 200

# SSH would not pass it on, and hosts round alike only with the same OpenBLAS kernels.
unset OPENBLAS_CORETYPE

# Every command comes through here. Many a login prints something first.
cat >"$scratch/login" <<'END'
echo Welcome
exec sh -c "$SSH_ORIGINAL_COMMAND"
END

host_key=$(dropbearkey -t ed25519 -f "$scratch/host_key" 2>/dev/null | grep '^ssh-')
for user in root ada; do
    keys=$scratch/$user/.ssh
    mkdir -m 700 "$scratch/$user" "$keys"
    ssh-keygen -q -t ed25519 -N '' -f "$keys/id_ed25519"
    echo "command=\"exec sh $scratch/login\" $(<"$keys/id_ed25519.pub")" >"$keys/authorized_keys"
    echo "attic,cellar.lan $host_key" >"$keys/known_hosts"
    printf '%s\n' 'Host loft' 'HostName attic' >"$keys/config"
    chown -R $user:$user "$scratch/$user"
done
export HOME=$scratch/root

as_ada() {
    HOME=$scratch/ada setpriv --reuid ada --regid ada --clear-groups "$@"
}

hostname desk
ip link set lo up
ip link add switch type bridge
ip address add 192.0.2.1/24 dev switch
ip link set switch up

declare -A servers=([desk]=1)
on() {
    nsenter --target "${servers[$1]}" --net --mount --uts "${@:2}"
}

add_host() {
    unshare --net --mount --uts dropbear -F -E -s -r "$scratch/host_key" -P "$scratch/$1.pid" 2>>"$scratch/log" &
    servers[$1]=$!
    until [[ -s $scratch/$1.pid ]]; do
        kill -0 $! || fail "the SSH server did not start: $(<"$scratch/log")"
        sleep 0.05
    done
    ip link add "to-$1" type veth peer name eth0 netns $!
    ip link set "to-$1" master switch up
    on "$1" sh -ec "hostname $1; ip link set lo up; ip address add $2/24 dev eth0; ip link set eth0 up"
}

add_host attic 192.0.2.2
add_host cellar.lan 192.0.2.3
add_host stranger 192.0.2.4

# Those of this test alone, since it sees no others.
leftovers() {
    grep -lxE "${1-parlor-worker|parlor-relay|mpirun|prterun|prte|orted|prted|ssh}" /proc/[0-9]*/comm 2>/dev/null |
        cut -d/ -f3 || true
}

# is_on HOST PROCESS: whether it, or what started it, is in that host's network.
is_on() {
    local process=$2
    until [[ /proc/$process/ns/net -ef /proc/${servers[$1]}/ns/net ]]; do
        process=$(sed -n 's/^PPid:\s*//p' "/proc/$process/status")
        ((process > 1)) || return 1
    done
}

# kill_on HOST NAMES kills the processes there whose names match.
kill_on() {
    local process doomed=()
    for process in $(leftovers "$2"); do
        if is_on "$1" "$process"; then
            doomed+=("$process")
        fi
    done
    kill -KILL "${doomed[@]}" 2>/dev/null || ((${#doomed[@]} > 0))
}
