# From the repository's root: docker build -f deploy/Dockerfile -t rollwarden .

FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/rollwarden UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# The dependencies get a layer of their own, which a change of code does not rebuild.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 rollwarden \
    && useradd --uid 10001 --gid 10001 --no-log-init --no-create-home --home-dir /data rollwarden \
    && install -d -o 10001 -g 10001 -m 0700 /data
COPY --from=build /opt/rollwarden /opt/rollwarden
ENV PATH=/opt/rollwarden/bin:$PATH ROLLWARDEN_DATA=/data PORT=8000 PYTHONUNBUFFERED=1
USER 10001:10001
# Keys, checkpoints, rollwarden.toml and, without DATABASE_URL, the database.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["rollwarden", "serve", "--host", "0.0.0.0"]
