# The demo shop. It is a FastAPI server, so the gateway's pins cover it.
FROM python:3.11-slim
COPY requirements/gateway.txt /requirements.txt
RUN pip install --no-cache-dir --no-deps -r /requirements.txt
WORKDIR /app
COPY examples/__init__.py examples/
COPY examples/shop examples/shop
RUN useradd --uid 10001 --no-create-home shop && install -d -o shop /data
USER 10001
CMD ["python", "-m", "examples.shop", "--host", "0.0.0.0", "--database", "/data/shop.db"]
