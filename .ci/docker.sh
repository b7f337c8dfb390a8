# Sourced by .ci/run: a Docker engine of our own, with no network, and the project's image in it.

start_docker() {
    local home=$1
    mkdir -p "$home"
    echo '{}' >"$home/daemon.json"
    export DOCKER_HOST="unix://$home/socket"
    dockerd --config-file "$home/daemon.json" --data-root "$home/data" --exec-root "$home/run" \
        --pidfile "$home/pid" --host "$DOCKER_HOST" --group docker --cgroup-parent judger-ci \
        --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
        >"$home/log" 2>&1 &
    docker_pid=$!
    for _ in $(seq 120); do
        docker info >/dev/null 2>&1 && return
        sleep 0.5
    done
    cat "$home/log"
    return 1
}

stop_docker() {
    if [ -n "${docker_pid:-}" ]; then
        kill "$docker_pid" && wait "$docker_pid" || true
    fi
}

# No image can be pulled, so the base is made from the machine's own Debian mirror.
import_base() {
    local root=$1 mirror
    mirror=$(apt-get indextargets --format '$(REPO_URI)' | grep -v security | sed -n 1p)
    debootstrap --variant=minbase --include=python3,python3-venv,g++,make,cmake bookworm "$root" "$mirror" >/dev/null
    tar -C "$root" --exclude=./var/cache/apt/archives -c . | docker import - judger-base
}

build_image() {
    local python=$1
    "$python" -m pip wheel --quiet --wheel-dir wheels '.[server]' hatchling
    rm wheels/judger-*.whl
    DOCKER_BUILDKIT=0 docker build --quiet --network none --tag judger \
        --build-arg BASE=judger-base --build-arg PIP_NO_INDEX=1 .
    rm -r wheels
}
