#!/bin/sh
# Installs what the tests need and this Debian or Ubuntu machine lacks. Safe to run again.
# Kafka and the conda-forge programs are fetched on first use, or by `python -m tools.programs`.
set -eu

missing=""
need() { command -v "$1" >/dev/null || missing="$missing $2"; }
need java default-jre-headless
need mvn maven
need kcat kcat
need curl curl
need openssl openssl
need prometheus prometheus
need chromium chromium
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || need initdb postgresql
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
