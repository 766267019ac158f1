# One image for each service, with only that service's dependencies. From the repository's root:
#   docker build -f deploy/Dockerfile --build-arg SERVICE=operator -t alfred-operator .

FROM node:22-slim AS web
WORKDIR /web
COPY services/gateway/web/package*.json ./
RUN npm ci --ignore-scripts --no-audit
COPY services/gateway/web ./
RUN npm run build -- --outDir /static

FROM python:3.11-slim AS wheel
WORKDIR /source
COPY . .
COPY --from=web /static services/gateway/alfred_gateway/static
RUN pip wheel --no-deps --wheel-dir /dist .

FROM python:3.11-slim AS service
ARG SERVICE
COPY requirements/${SERVICE}.txt /requirements.txt
RUN pip install --no-cache-dir --no-deps -r /requirements.txt
COPY --from=wheel /dist /dist
RUN pip install --no-cache-dir --no-deps /dist/*.whl
RUN useradd --uid 10001 --no-create-home alfred
USER 10001
ENV SERVICE=${SERVICE} \
    ALFRED_HOME=/tmp/alfred \
    ALFRED_HOST=0.0.0.0 \
    ALFRED_METRICS_HOST=0.0.0.0 \
    ALFRED_METRICS_PORT=9100 \
    ORT_DISABLE_TELEMETRY=1
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/readyz', timeout=5)"]
CMD ["sh", "-c", "exec alfred serve $SERVICE"]
