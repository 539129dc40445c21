# Defines `start_build`, `await_build` and `end_builds`, which run .ci/build.sh at the lowest priority.
# No test runs so, since some keep time.

declare -A builds

start_build() {
    # In a process group of its own, so that it can be ended whole.
    set -m
    nice -n 19 bash .ci/build.sh "$@" >"$scratch/$1.log" 2>&1 </dev/null &
    set +m
    builds[$1]=$!
}

await_build() {
    local status=0
    wait "${builds[$1]}" || status=$?
    unset "builds[$1]"
    grep -vE '^ *(Compiling|Checking|Download)' "$scratch/$1.log" || true
    return "$status"
}

end_builds() {
    for build in "${builds[@]}"; do
        kill -- "-$build" 2>/dev/null || true
    done
}
