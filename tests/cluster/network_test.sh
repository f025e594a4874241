#!/bin/bash
# network_test.sh PARLOR_CLI CLUSTER_TEST [PARLOR_WORKER]
# Spreads models over hosts that are network namespaces, each with an SSH server. It all happens inside namespaces of the
# test's own, which reach no other network, have other users and home folders, and take their processes with them.
set -euo pipefail

cluster_test=$2
here=$(cd -- "$(dirname -- "$0")" && pwd)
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
    [[ -n ${3-} ]] || fail "parlor-worker was not built"
    for tool in mpirun ssh dropbear ip ss python3; do
        command -v $tool >/dev/null || fail "$tool is not installed"
    done
    isolate=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)
    "${isolate[@]}" ip link add type veth 2>/dev/null || skip "making network namespaces needs root"
    [[ -c /dev/net/tun ]] || skip "there is no /dev/net/tun"
    scratch=$(mktemp -d -p /tmp)
    trap 'rm -rf "$scratch"' EXIT
    scratch=$scratch "${isolate[@]}" env -u SSH_AUTH_SOCK -u TMPDIR bash "$0" "$@"
    exit
fi

umask 022
# shellcheck source=tests/cluster/network.sh
source "$here/network.sh"

# Copies, since an ordinary user may not be let into the build.
programs="$scratch/my programs"
cli=$programs/parlor-cli worker=$programs/parlor-worker model="$scratch/it's a \$model; really.gguf"
install -D -t "$programs" "$1" "$3"
install -m 644 "$here/../reference/data/models/llama/model.gguf" "$model"
tokens=$scratch/tokens.json
echo '[291,263,277,258,299,270,284,261,295,266,288,273,257,281,297,268]' >"$tokens"

expect_none_left() {
    local files
    for _ in {1..600}; do
        if [[ -z $(leftovers) ]]; then
            files=$(find /tmp /dev/shm "$scratch/ada" -mindepth 1 -maxdepth 1 -user ada -newer "$tokens" ! -name .ssh ! -name .cache)
            [[ -z $files ]] || fail "files were left behind: $files"
            return
        fi
        sleep 0.1
    done
    fail "processes were left behind: $(leftovers)"
}

expect_in() {
    [[ $1 == *"$2"* ]] || fail "\"$2\" is not in: $1"
}

# generate TOKENS [HOST...]
generate() {
    local hosts=()
    (($# == 1)) || hosts=(--hosts -)
    as_ada "$cli" generate "$model" --tokens "$tokens" --ignore-eos --max-tokens "$1" --exact --temperature 0 -t 1 \
        "${hosts[@]}" < <(printf '%s\n' "${@:2}")
}

# begin_reply HOST... leaves it running in the background.
begin_reply() {
    : >"$scratch/reply"
    generate 100000000 "$@" >"$scratch/reply" 2>"$scratch/said" &
    reply=$!
    until [[ -s $scratch/reply ]]; do
        kill -0 $reply || fail "no reply began: $(<"$scratch/said")"
        sleep 0.05
    done
}

# As a crash would.
end_reply() {
    kill -0 $reply || fail "the reply has ended: $(<"$scratch/said")"
    kill -KILL "$(leftovers parlor-cli)"
    wait $reply || true
}

leaks=()

# What any user of that host could connect to besides SSH: by TCP or UDP, at any address, or by a local socket.
note_listeners() {
    local sockets
    sockets=$(on "$1" ss --no-header --listening --numeric --tcp --udp --unix | grep -v ':22 ' || true)
    [[ -z $sockets ]] || leaks+=("$1 listens on: $sockets")
}

# note_open_ports HOST EXPECTED
note_open_ports() {
    local ports
    ports=$(on stranger python3 "$here/probe.py" ports "$(getent hosts "$1" | cut -d' ' -f1)")
    [[ $ports == "$2" ]] || leaks+=("the stranger finds the ports \"$ports\" on $1, and not \"$2\"")
}

echo "What others can reach and see"
python3 "$here/probe.py" capture "$scratch/frames" &
capture=$!
until [[ -e $scratch/frames ]]; do
    kill -0 $capture || fail "the capture did not start"
    sleep 0.05
done
begin_reply localhost attic cellar.lan
# The prompt's activations alone, twice.
until (($(stat -c %s "$scratch/frames") > 2 * 16 * 64 * 4)) && (($(stat -c %s "$scratch/reply") > 20)); do
    kill -0 $capture $reply || fail "too little was captured: $(<"$scratch/said")"
    sleep 0.05
done
kill $capture
forms=$(python3 "$here/probe.py" find "$scratch/frames" "$tokens")
[[ -z $forms ]] || leaks+=("the capture holds the prompt's token ids, as $forms")
# The workers stay, and leave the processor to the search.
kill -STOP "$(leftovers parlor-cli)"
note_open_ports desk ''
note_open_ports attic 22
note_open_ports cellar.lan 22
for host in desk attic cellar.lan; do
    note_listeners $host
done
(($(leftovers parlor-worker | wc -l) == 3)) || fail "the workers ended during the search"
end_reply
begin_reply localhost
note_listeners desk
end_reply
((${#leaks[@]} == 0)) || fail "$(printf '\n  %s' "${leaks[@]}")"
expect_none_left

echo "The logits of one machine, across a wrap and an edit"
PARLOR_TEST_HOSTS=$'localhost\nattic\ncellar.lan' "$here/../support/qt_test.sh" run "$cluster_test" \
    givesTheLogitsOfOneMachine:{qwen3,deepseek_v3,qwen35}' on '{2,3} runsOnOtherHostsAlone
expect_none_left

expected=$(generate 12 2>/dev/null)
expect_reply() {
    local actual
    actual=$(generate 12 "$@" 2>"$scratch/said") || fail "$*: $(<"$scratch/said")"
    [[ $actual == "$expected" ]] || fail "$* replied \"$actual\", and not \"$expected\""
}

echo "Lists of every kind"
expect_reply attic cellar.lan attic
expect_reply loft desk attic
expect_none_left
# Settings for the real network, whose interfaces the workers no longer see.
as_ada mkdir "$scratch/ada/.openmpi"
printf '%s_tcp_if_include = wg0\n' btl oob >"$scratch/ada/.openmpi/mca-params.conf"
mkdir "$scratch/desk" "$scratch/desk/only"
on attic mount -t tmpfs none "$scratch/desk"
(cd "$scratch/desk/only" && model=../../${model##*/} OMPI_MCA_btl_tcp_if_include=eth0 expect_reply localhost attic)
rm -r "$scratch/ada/.openmpi"

expect_refusal() {
    local said
    said=$(generate 4 localhost "$1" 2>&1) && fail "$1 was accepted"
    for part in "${@:2}"; do
        expect_in "$said" "$part"
    done
}

# In place of a file, on attic alone.
expect_refusal_with() {
    on attic mount --bind "$1" "$2"
    expect_refusal attic "${@:3}"
    on attic umount --lazy "$2"
}

echo "What a host lacks"
expect_refusal absent "absent cannot be reached by SSH"
: >"$scratch/empty"
expect_refusal_with "$scratch/empty" "$scratch/ada/.ssh/authorized_keys" "Permission denied"
expect_refusal_with "$scratch/empty" "$worker" "attic cannot run $worker"
expect_refusal_with "$scratch/empty" "$(readlink -f "$(command -v mpirun)")" "attic has no mpirun"
expect_refusal_with "$scratch/empty" "$(readlink -f "$(command -v orted || command -v prted)")" \
    "The worker on attic could not start"
expect_refusal_with "$scratch/empty" "$model" "attic needs a copy of the model"
cp "$worker" "$scratch/other-worker"
echo >>"$scratch/other-worker"
expect_refusal_with "$scratch/other-worker" "$worker" "attic has another build"
# One byte, far into a large file.
cp "$model" "$scratch/large-model"
truncate -s 200M "$scratch/large-model"
cp "$scratch/large-model" "$scratch/other-model"
printf x | dd of="$scratch/other-model" bs=1 seek=$((100 * 1024 * 1024 + 150000)) conv=notrunc status=none
model=$scratch/large-model expect_refusal_with "$scratch/other-model" "$scratch/large-model" "attic has another model"

echo "Hosts that cannot be made safe"
mkdir "$scratch/no-devices"
expect_refusal_with "$scratch/no-devices" /dev/net "attic is refused" "/dev/net/tun cannot be used"
# The limit is that of a user namespace around this one login, and not the machine's.
cat >"$scratch/strict-login" <<'END'
exec unshare --map-current-user --keep-caps sh -ec 'echo 0 >/proc/sys/user/max_user_namespaces
    exec setpriv --inh-caps=-all --ambient-caps=-all sh -c "$SSH_ORIGINAL_COMMAND"'
END
expect_refusal_with "$scratch/strict-login" "$scratch/login" "attic is refused" "user namespaces"
mount --bind "$scratch/no-devices" /dev/net
expect_refusal attic "localhost is refused"
expect_reply localhost localhost
umount /dev/net
expect_none_left

# expect_loss MESSAGE COMMAND... runs the command in mid-reply.
expect_loss() {
    begin_reply localhost attic cellar.lan
    local start=${EPOCHREALTIME/[.,]/}
    "${@:2}"
    wait $reply && fail "the reply ended well"
    echo "  ${*:2}: reported in $(((${EPOCHREALTIME/[.,]/} - start) / 1000)) ms"
    expect_in "$(<"$scratch/said")" "$1"
    expect_none_left
}

echo "Hosts that are lost in mid-reply"
expect_loss "The host attic was lost" kill_on attic parlor-worker
expect_loss "The host cellar.lan was lost" kill_on cellar.lan parlor-worker
expect_loss "The host attic was lost" kill_on attic 'orted|prted'
expect_loss "The host cellar.lan was lost" kill_on cellar.lan parlor-relay
expect_loss "The host attic does not answer" ip link set to-attic down
