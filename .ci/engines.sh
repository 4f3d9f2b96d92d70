# The database engines that are programs of their own. The tests find each by a variable.

# Starts a PostgreSQL of its own on a free loopback port, until the calling shell ends.
start_postgres() {
  local bin
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  postgres_home=$(mktemp -d)
  postgres_run=(env -C "$postgres_home")
  # The server refuses to run as root.
  if ((EUID == 0)); then
    chown postgres "$postgres_home"
    postgres_run+=(runuser -u postgres --)
  fi
  postgres_run+=("$bin/pg_ctl" -D "$postgres_home/data" -s)
  trap '"${postgres_run[@]}" -m immediate stop || true; rm -rf "$postgres_home"' EXIT
  "${postgres_run[@]}" initdb -o '-U postgres -A trust -E UTF8 --no-locale --no-sync'
  for SVRTRIM_POSTGRES_PORT in $(shuf -i 20000-30000 -n 5); do
    if "${postgres_run[@]}" start -w -t 300 -l "$postgres_home/log" \
      -o "-h 127.0.0.1 -p $SVRTRIM_POSTGRES_PORT -k '' -F -c jit=off"; then
      export SVRTRIM_POSTGRES_PORT
      return
    fi
  done
  cat "$postgres_home/log" >&2
  return 1
}

# conda-forge's pyspark holds a whole Spark, which needs Java but none of its Python packages.
install_spark() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/svrtrim/spark-3.5.5
  if [[ ! -f $prefix/complete ]]; then
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge --no-deps pyspark=3.5.5
    touch "$prefix/complete"
  fi
  SVRTRIM_SPARK_HOME=$(dirname "$(find "$prefix" -type d -path '*/pyspark/jars')")
  export SVRTRIM_SPARK_HOME
}
