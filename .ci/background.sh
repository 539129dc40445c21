# Defines `start_build` and `await_build`, which run .ci/build.sh at the lowest priority. No test runs so, since some keep time.

logs=$(mktemp -d)
declare -A builds

start_build() {
    # In a process group of its own, so that it can be ended whole.
    setsid nice -n 19 bash .ci/build.sh "$@" >"$logs/$1" 2>&1 &
    builds[$1]=$!
}

await_build() {
    local status=0
    wait "${builds[$1]}" || status=$?
    unset "builds[$1]"
    grep -vE '^ *(Compiling|Checking|Download)' "$logs/$1" || true
    return "$status"
}

end_builds() {
    for build in "${builds[@]}"; do
        kill -- "-$build" 2>/dev/null || true
    done
    rm -rf "$logs"
}
trap end_builds EXIT
