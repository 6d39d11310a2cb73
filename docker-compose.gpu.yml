# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  mctn:
    build: {target: cuda}
    image: mctn:cuda
    environment:
      MCTN_DEVICE: ${MCTN_DEVICE:-cuda}
    mem_limit: ${MEMORY_LIMIT:-6g}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
