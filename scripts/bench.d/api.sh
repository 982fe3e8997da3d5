# shellcheck shell=bash
# What the benchmarks of web APIs share: a server on loopback, and a project that writes to it.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
for program in node curl python3; do
  command -v "$program" >/dev/null || { echo "error: the benchmark needs $program." >&2; exit 2; }
done
export LAYOVER_JAVA_OPTS="-Xmx256m ${LAYOVER_JAVA_OPTS:-}"

layover() { "$here/../layover" -C "$work/project" "$@" >>"$work/log" 2>&1; }

stop() {
  layover db stop || true
  [ -z "${server:-}" ] || { kill "$server" && wait "$server"; } 2>/dev/null || true
  rm -rf "$work/project" "$work/port"
}

finish() {
  [ $? = 0 ] || tail -n 20 "$work/log" >&2
  stop
  rm -rf "$work"
}
trap finish EXIT

# A new server with this delay and limit, and a project for it with so many matters and tasks, these keys and these tables.
start() {
  stop
  node "$here/server.js" "$1" "$2" >"$work/port" &
  server=$!
  until [ -s "$work/port" ]; do
    kill -0 "$server"
    sleep 0.1
  done
  url=http://127.0.0.1:$(cat "$work/port")
  mkdir -p "$work/project/in"
  { echo id,subject && seq "$3" | sed 's/.*/&,Matter &/'; } >"$work/project/in/matters.csv"
  awk -v matters="$3" -v tasks="$4" 'BEGIN { srand(1); print "id,matter_id,subject"; for (i = 1; i <= tasks; i++) printf "%d,%d,Task %d\n", i, 1 + int(matters * rand() ^ 1.5), i }' >"$work/project/in/tasks.csv"
  printf 'connections: {old: in, new: {url: "%s"%s}}\nsource: old\ndestination: new\ntables: %s\n' "$url" "$5" "$6" >"$work/project/layover.yml"
}

# Fails unless the server has made so many records, with never two calls at once for one parent, nor more than 32 in all.
require() {
  # shellcheck disable=SC2034 # The callers use these.
  read -r made seconds refused overlaps bytes most latency reads <<<"$(curl -s --noproxy '*' "$url/stats")"
  [ "$made $overlaps $((most > 32))" = "$1 0 0" ] || { echo "error: $made records of $1 were made, $overlaps calls overlapped, and $most came at once." >&2; exit 1; }
}

# Prints the median and each run of the figures that are named, each as FILE:UNIT.
summarise() {
  local runs=$1 line name
  shift
  printf '\n%-16s %8s   %s\n' What Median 'Each run'
  for line in "$@"; do
    name=${line%%:*}
    printf '%-16s %8s   %s %s\n' "$name" "$(sort -n "$work/$name" | sed -n "$(((runs + 1) / 2))p")" "$(paste -s -d ' ' "$work/$name")" "${line#*:}"
  done
}
