FROM python:3.11-slim-bookworm AS build
ENV UV_PROJECT_ENVIRONMENT=/opt/scenesift UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source

# The libraries come first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-default-groups --no-install-project
COPY README.md LICENSE ./
COPY server server
COPY client client
COPY migrations migrations
RUN uv sync --locked --no-default-groups --no-editable

FROM python:3.11-slim-bookworm
# Without these, a report spells Chinese, Hindi, Thai and other scripts in Latin letters.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home scenesift \
    && install -d -o scenesift -g scenesift /data /cache /backups
COPY --from=build /opt/scenesift /opt/scenesift
ENV PATH=/opt/scenesift/bin:$PATH \
    SCENESIFT_HOME=/data \
    SCENESIFT_CACHE=/cache/scenesift \
    HF_HOME=/cache/huggingface
USER 1000:1000
WORKDIR /data
EXPOSE 8000
CMD ["scenesift", "serve", "--host", "0.0.0.0"]
