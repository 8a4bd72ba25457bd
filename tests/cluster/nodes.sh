#!/usr/bin/env bash
# A ClickHouse cluster `lat` of two shards on loopback, for the tests and bench/push.sh. In the
# cluster `twins`, the same two nodes are replicas of one shard.
#
#   nodes.sh configure DIR      writes DIR/N/config.xml, and in DIR/N/{http,https,tcp} free ports
#   nodes.sh start DIR N PID    starts node N, which ends with the process PID; its own is in DIR/N/pid
#
# Besides `default`, without a password, there is the user `ci-writer` with the password `s3cret pa$$`.
# DIR/cert.pem is the certificate of both nodes.
set -euo pipefail
unpacked=$(cd "$(dirname "$0")/../.." && pwd)/build/clickhouse
dir=$2

write_config() {
  local node=$dir/$1
  cat >"$node/config.xml" <<EOF
<yandex>
  <logger><level>warning</level><log>$node/log</log></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>$(<"$node/http")</http_port>
  <https_port>$(<"$node/https")</https_port>
  <tcp_port>$(<"$node/tcp")</tcp_port>
  <openSSL><server>
    <certificateFile>$dir/cert.pem</certificateFile><privateKeyFile>$dir/key.pem</privateKeyFile>
    <verificationMode>none</verificationMode>
  </server></openSSL>
  <path>$node/data/</path><tmp_path>$node/tmp/</tmp_path>
  <mark_cache_size>268435456</mark_cache_size><timezone>UTC</timezone>
  <users_config>config.xml</users_config>
  <profiles><default/></profiles><quotas><default/></quotas>
  <users>
    <default><password/>$access</default>
    <ci-writer><password>s3cret pa\$\$</password>$access</ci-writer>
  </users>
  <remote_servers><lat>
    <shard><replica><host>127.0.0.1</host><port>$(<"$dir/1/tcp")</port></replica></shard>
    <shard><replica><host>127.0.0.1</host><port>$(<"$dir/2/tcp")</port></replica></shard>
  </lat><twins><shard>
    <replica><host>127.0.0.1</host><port>$(<"$dir/1/tcp")</port></replica>
    <replica><host>127.0.0.1</host><port>$(<"$dir/2/tcp")</port></replica>
  </shard></twins></remote_servers>
</yandex>
EOF
}

configure() {
  local access='<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>'
  local port=$((10000 + RANDOM % 20000)) file # Below those that the system hands out.
  mkdir -p "$dir"/{1,2}
  for file in "$dir"/{1,2}/{http,https,tcp}; do
    while grep -qs "$(printf ':%04X ' $port)" /proc/net/tcp{,6}; do ((++port)); done
    echo $((port++)) >"$file"
  done
  openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$dir/key.pem" -out "$dir/cert.pem" 2>/dev/null
  write_config 1
  write_config 2
}

start() {
  local node=$dir/$1 libraries=("$unpacked"/usr/lib/*-linux-*) server
  LD_LIBRARY_PATH=${libraries[0]} "$unpacked/usr/sbin/clickhouse-server" \
    --config-file="$node/config.xml" </dev/null >"$node/out" 2>&1 &
  server=$!
  echo $server >"$node/pid"
  (
    while kill -0 "$2" && kill -0 $server; do sleep 0.5; done
    kill -9 $server
  ) </dev/null >/dev/null 2>&1 &
  for _ in {1..600}; do
    if curl -s --noproxy '*' "http://127.0.0.1:$(<"$node/http")/ping" >/dev/null; then return; fi
    kill -0 $server 2>/dev/null || break
    sleep 0.05
  done
  cat "$node/out" "$node/log" >&2
  exit 1
}

"$1" "${@:3}"
