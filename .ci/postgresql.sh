# Sourced by .ci/run: a PostgreSQL server of our own, on loopback.

start_postgresql() {
    postgresql_home=$1
    install -d -o postgres "$postgresql_home"
    postgresql initdb --auth trust --no-sync --pgdata data >/dev/null
    postgresql pg_ctl --pgdata data --log log --wait \
        --options "-p 54329 -c listen_addresses=127.0.0.1 -k $postgresql_home -c fsync=off" start
    postgresql_url=postgres://postgres@127.0.0.1:54329/postgres
}

stop_postgresql() {
    if [ -n "${postgresql_url:-}" ]; then
        postgresql pg_ctl --pgdata data --mode immediate stop >/dev/null || true
    fi
}

postgresql() {
    (cd "$postgresql_home" && runuser -u postgres -- /usr/lib/postgresql/15/bin/"$@")
}
