# A head and two workers in containers. docs/own-machines.md has the commands.
name: tiltyard

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  shm_size: 1gb
  environment:
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set RAY_AUTH_TOKEN to a secret of your own}

services:
  head:
    <<: *node
    command: >-
      ray start --block --head --port=6379 --num-cpus=0 --dashboard-host=0.0.0.0
      --object-store-memory=800000000
    ports: ["127.0.0.1:8265:8265"]
    volumes: ["runs:/runs"]

  worker:
    <<: *node
    command: >-
      ray start --block --address=head:6379 --num-cpus=${WORKER_CPUS:-2}
      --object-store-memory=200000000
    depends_on: [head]
    restart: on-failure
    deploy: { replicas: 2 }

volumes:
  runs:
