#!/bin/bash
# network_test.sh PARLOR_CLI CLUSTER_TEST [PARLOR_WORKER]
# Spreads models over hosts that are network namespaces, each with an SSH server. It all happens inside namespaces of the
# test's own, which reach no other network, have another home folder, and take their processes with them.
set -euo pipefail

cli=$1 cluster_test=$2 worker=${3-}
PATH=$PATH:/usr/sbin:/sbin

skip() {
    echo "SKIP: $*"
    exit 77
}

fail() {
    echo "FAIL: $*"
    exit 1
}

if [[ $$ != 1 ]]; then
    [[ -n $worker ]] || skip "parlor-worker was not built"
    for tool in mpirun ssh dropbear ip; do
        command -v $tool >/dev/null || skip "$tool is not installed"
    done
    isolate=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)
    "${isolate[@]}" ip link add type veth 2>/dev/null || skip "making network namespaces needs root"
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    scratch=$scratch "${isolate[@]}" env -u SSH_AUTH_SOCK bash "$0" "$@"
    exit
fi

export HOME=$scratch/home
mkdir -m 700 "$HOME" "$HOME/.ssh"
# SSH takes the home folder from here, and not from the environment.
echo "root:x:0:0::$HOME:/bin/sh" >"$scratch/passwd"
printf '%s\n' '127.0.0.1 localhost' '192.0.2.1 desk' '192.0.2.2 attic' '192.0.2.3 cellar.lan' '192.0.2.9 absent' >"$scratch/hosts"
mount --bind "$scratch/passwd" /etc/passwd
mount --bind "$scratch/hosts" /etc/hosts
ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
cp "$HOME/.ssh/id_ed25519.pub" "$HOME/.ssh/authorized_keys"
host_key=$(dropbearkey -t ed25519 -f "$scratch/host_key" 2>/dev/null | grep '^ssh-')
echo "attic,cellar.lan $host_key" >"$HOME/.ssh/known_hosts"

hostname desk
ip link set lo up
ip link add switch type bridge
ip address add 192.0.2.1/24 dev switch
ip link set switch up

declare -A servers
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

# Those of this test alone, since it sees no others.
leftovers() {
    grep -lxE "${1-parlor-worker|mpirun|orted|prted|ssh}" /proc/[0-9]*/comm 2>/dev/null | cut -d/ -f3 || true
}

expect_none_left() {
    for _ in {1..600}; do
        [[ -n $(leftovers "$@") ]] || return 0
        sleep 0.1
    done
    fail "processes were left behind: $(leftovers "$@")"
}

expect_in() {
    [[ $1 == *"$2"* ]] || fail "\"$2\" is not in: $1"
}

echo "The logits of one machine, across a wrap and an edit"
PARLOR_TEST_HOSTS=$'localhost\nattic\ncellar.lan' "$cluster_test" \
    givesTheLogitsOfOneMachine:{qwen3,deepseek_v3,qwen35}' on '{2,3} runsOnOtherHostsAlone
expect_none_left

model="$scratch/it's a \$model; really.gguf"
cp "$(dirname -- "$0")/../reference/data/models/llama/model.gguf" "$model"
generate() {
    printf '%s\n' "${@:2}" | "$cli" generate "$model" --prompt a --ignore-eos --max-tokens "$1" -t 1 --hosts -
}

expect_refusal() {
    local said
    said=$(generate 4 localhost "$1" 2>&1) && fail "$1 was accepted"
    expect_in "$said" "$2"
}

# In place of a file, on attic alone.
expect_refusal_with() {
    on attic mount --bind "$1" "$2"
    expect_refusal attic "$3"
    on attic umount "$2"
}

echo "What a host lacks"
generate 4 localhost attic &>"$scratch/said" || fail "$(<"$scratch/said")"
mkdir "$scratch/desk" "$scratch/desk/only"
on attic mount -t tmpfs none "$scratch/desk"
(cd "$scratch/desk/only" && model=../../${model##*/} generate 4 localhost attic) &>"$scratch/said" || fail "$(<"$scratch/said")"
expect_refusal absent "absent cannot be reached by SSH"
: >"$HOME/.ssh/authorized_keys"
expect_refusal attic "Permission denied"
cp "$HOME/.ssh/id_ed25519.pub" "$HOME/.ssh/authorized_keys"
: >"$scratch/empty"
expect_refusal_with "$scratch/empty" "$worker" "attic cannot run $worker"
expect_refusal_with "$scratch/empty" "$(readlink -f "$(command -v mpirun)")" "attic has no mpirun"
expect_refusal_with "$scratch/empty" "$model" "attic needs a copy of the model"
cp "$worker" "$scratch/other-worker"
echo >>"$scratch/other-worker"
expect_refusal_with "$scratch/other-worker" "$worker" "attic has another build"
cp "$model" "$scratch/other-model"
printf 'else' | dd of="$scratch/other-model" bs=1 seek=$(($(stat -c %s "$model") - 1000)) conv=notrunc status=none
expect_refusal_with "$scratch/other-model" "$model" "attic has another model"

# kill_on HOST NAME... kills the processes of those names there.
kill_on() {
    local process doomed=()
    for process in $(leftovers); do
        if [[ /proc/$process/ns/net -ef /proc/${servers[$1]}/ns/net && " ${*:2} " == *" $(<"/proc/$process/comm") "* ]]; then
            doomed+=("$process")
        fi
    done
    kill -KILL "${doomed[@]}"
}

# expect_loss MESSAGE COMMAND... runs the command in mid-reply.
expect_loss() {
    : >"$scratch/reply"
    generate 100000000 localhost attic cellar.lan >"$scratch/reply" 2>"$scratch/said" &
    until [[ -s $scratch/reply ]]; do
        kill -0 $! || fail "no reply began: $(<"$scratch/said")"
        sleep 0.05
    done
    local start=${EPOCHREALTIME/[.,]/}
    "${@:2}"
    wait $! && fail "the reply ended well"
    echo "  ${*:2}: reported in $(((${EPOCHREALTIME/[.,]/} - start) / 1000)) ms"
    expect_in "$(<"$scratch/said")" "$1"
}

echo "Hosts that are lost in mid-reply"
expect_loss "The host attic was lost" kill_on attic parlor-worker
expect_none_left
expect_loss "The host cellar.lan was lost" kill_on cellar.lan parlor-worker
expect_none_left
expect_loss "The host attic was lost" kill_on attic orted prted
expect_none_left
expect_loss "The host attic does not answer" ip link set to-attic down
expect_none_left parlor-worker
ip link set to-attic up
expect_none_left
