#!/usr/bin/env bash
# A ClickHouse cluster `lat` of two shards on loopback, for the tests and bench/push.sh. In the
# cluster `twins`, the same two nodes are replicas of one shard. In `capped`, they ask each other as
# the user `limited`.
#
#   nodes.sh configure DIR      writes DIR/N/config.xml, and free ports in DIR/N/{http,tcp} and DIR/{https,balancer}
#   nodes.sh start DIR N PID    starts node N, which ends with the process PID; its own is in DIR/N/pid
#   nodes.sh front DIR PID      starts nginx, as HTTPS for node 1 with DIR/cert.pem, and as a balancer of both
#
# The users are in write_config. LATDB_TEST_CLICKHOUSE may name a clickhouse-server to run instead.
set -euo pipefail
build=$(cd "$(dirname "$0")/../.." && pwd)/build
dir=$2

# user NAME PROFILE [XML]
user() {
  echo "<$1><networks><ip>127.0.0.1</ip></networks><profile>$2</profile><quota>default</quota>${3:-<password/>}</$1>"
}

# replica N [USER]
replica() { echo "<replica><host>127.0.0.1</host><port>$(<"$dir/$1/tcp")</port><user>${2:-default}</user></replica>"; }

write_config() {
  local node=$dir/$1
  cat >"$node/config.xml" <<EOF
<yandex>
  <logger><level>warning</level><log>$node/log</log></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>$(<"$node/http")</http_port><tcp_port>$(<"$node/tcp")</tcp_port>
  <path>$node/data/</path><tmp_path>$node/tmp/</tmp_path>
  <mark_cache_size>268435456</mark_cache_size><timezone>UTC</timezone>
  <access_control_improvements>
    <table_engines_require_grant>false</table_engines_require_grant>
    <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
  </access_control_improvements>
  <users_config>$node/config.xml</users_config>
  <quotas><default/></quotas>
  <profiles>
    <default/>
    <limited><limit>100</limit></limited>
    <hasty>
      <async_insert>1</async_insert><wait_for_async_insert>0</wait_for_async_insert>
      <use_query_cache>1</use_query_cache><offset>1</offset>
      <aggregate_functions_null_for_empty>1</aggregate_functions_null_for_empty>
    </hasty>
    <breaking><max_rows_to_group_by>100</max_rows_to_group_by><group_by_overflow_mode>break</group_by_overflow_mode></breaking>
    <filtered><additional_result_filter>rowNumberInAllBlocks() &lt; 50</additional_result_filter></filtered>
  </profiles>
  <users>
    $(user default default)
    $(user ci-writer default '<password>s3cret pa$$</password>')
    $(for name in limited hasty breaking filtered; do user $name $name; done)
    $(user team default '<password/><grants><query>GRANT ALL ON team.*</query></grants>')
    $(user blinkered default "<password/><databases><latdb><latdb_commit><filter>run != 'r1'</filter></latdb_commit></latdb></databases>")
  </users>
  <remote_servers>
    <lat><shard>$(replica 1)</shard><shard>$(replica 2)</shard></lat>
    <twins><shard>$(replica 1)$(replica 2)</shard></twins>
    <capped><shard>$(replica 1 limited)</shard><shard>$(replica 2 limited)</shard></capped>
  </remote_servers>
</yandex>
EOF
}

configure() {
  local port=$((10000 + RANDOM % 20000)) file # Below those that the system hands out.
  mkdir -p "$dir"/{1,2}
  for file in "$dir"/{1,2}/{http,tcp} "$dir"/{https,balancer}; do
    while grep -qs "$(printf ':%04X ' $port)" /proc/net/tcp{,6}; do ((++port)); done
    echo $((port++)) >"$file"
  done
  write_config 1
  write_config 2
}

# serve FOLDER OWNER PORT COMMAND...: returns once it answers.
serve() {
  local folder=$1 owner=$2 port=$3 server
  shift 3
  "$@" </dev/null >"$folder/out" 2>&1 &
  server=$!
  echo $server >"$folder/pid"
  (
    while kill -0 "$owner" && kill -0 $server; do sleep 0.5; done
    kill -9 $server
  ) </dev/null >/dev/null 2>&1 &
  for _ in {1..600}; do
    if curl -s --noproxy '*' "http://127.0.0.1:$port/ping" >/dev/null; then return; fi
    kill -0 $server 2>/dev/null || break
    sleep 0.05
  done
  cat "$folder/out" "$folder/log" >&2
  exit 1
}

start() {
  local node=$dir/$1
  serve "$node" "$2" "$(<"$node/http")" "${LATDB_TEST_CLICKHOUSE:-$build/chdb/node}" --config-file="$node/config.xml"
}

front() {
  openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$dir/key.pem" -out "$dir/cert.pem" 2>/dev/null
  cat >"$dir/nginx.conf" <<EOF
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off; client_max_body_size 0; proxy_buffering off; proxy_http_version 1.1;
  $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
  upstream both { server 127.0.0.1:$(<"$dir/1/http"); server 127.0.0.1:$(<"$dir/2/http"); }
  server { listen 127.0.0.1:$(<"$dir/balancer"); location / { proxy_pass http://both; } }
  server {
    listen 127.0.0.1:$(<"$dir/https") ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / { proxy_pass http://127.0.0.1:$(<"$dir/1/http"); }
  }
}
EOF
  PATH=$PATH:/usr/sbin:$build/nginx/usr/sbin
  serve "$dir" "$1" "$(<"$dir/balancer")" nginx -p "$dir" -c nginx.conf -e log
}

"$1" "${@:3}"
