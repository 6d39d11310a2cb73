# docker build -t mctn:cpu .
# docker build -t mctn:cuda --target cuda .

FROM python:3.11-slim-trixie AS base

FROM base AS source
WORKDIR /src
RUN python -m venv /opt/mctn
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY service service
COPY training training
COPY models models

FROM source AS cpu-build
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/mctn/bin/pip install --constraint constraints.txt '.[cpu]'

FROM source AS cuda-build
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/mctn/bin/pip install --constraint constraints.txt '.[gpu]'

FROM base AS service
ENV PATH=/opt/mctn/bin:$PATH \
    MCTN_HOST=0.0.0.0 \
    OPENBLAS_NUM_THREADS=1
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000
# http.client, unlike urllib, ignores the proxy variables that Docker may pass in.
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s CMD ["python", "-I", "-S", "-c", \
    "import http.client, os, sys; \
probe = http.client.HTTPConnection('127.0.0.1', int(os.getenv('MCTN_PORT') or 8000), timeout=4); \
probe.request('GET', '/health/ready'); \
sys.exit(probe.getresponse().status != 200)"]
ENTRYPOINT ["mctn"]
CMD ["serve"]

# CUDA and cuDNN come as wheels with the gpu extra, and the host's toolkit mounts the driver.
FROM service AS cuda
COPY --from=cuda-build /opt/mctn /opt/mctn
# Not auto: a GPU deployment that lacks its GPU should fail. GKE mounts the driver at this path.
ENV MCTN_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64

# Last, so that it is the default.
FROM service AS cpu
COPY --from=cpu-build /opt/mctn /opt/mctn
