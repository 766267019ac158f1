#!/bin/sh
# Installs what the tests need and this Debian or Ubuntu machine lacks. Safe to run again.
# Kafka and the conda-forge programs are fetched on first use, or by `python -m tools.programs`.
set -eu

missing=""
need() { command -v "$1" >/dev/null || missing="$missing $2"; }
need_file() { find /usr/lib* /usr/share/fonts -maxdepth 3 -name "$1" 2>/dev/null | grep -q . || missing="$missing $2"; }
need java default-jre-headless
need mvn maven
need kcat kcat
need curl curl
need openssl openssl
need prometheus prometheus
need chromium chromium
[ -x /usr/lib/dovecot/imap ] || missing="$missing dovecot-imapd"
[ -x /usr/sbin/pgbouncer ] || need pgbouncer pgbouncer
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || need initdb postgresql
# The invoice generators of `make eval` set their text with these.
need_file libpangoft2-1.0.so.0 libpangoft2-1.0-0
need_file libharfbuzz-subset.so.0 libharfbuzz-subset0
need_file DejaVuSerif.ttf fonts-dejavu-core
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Please install:$missing" >&2
  exit 1
fi
as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing:$missing" >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
