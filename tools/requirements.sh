#!/bin/sh
# Pins each image's dependencies to the versions that the tests run with.
set -eu
cd "$(dirname "$0")/.."
for service in operator extractor mapper reviewer executor gateway intake; do
  uv pip compile -q --group "$service" -c requirements/dev.txt --no-header --no-annotate \
    -o "requirements/$service.txt"
done
