# An autoscaling cluster on Google Cloud. docs/gcp.md goes through it.
# By hand: put the project's id in three places below, or let `tiltyard cluster init gcp` do it.
cluster_name: tiltyard
max_workers: 8 # the cap on machines, here and under `worker`
upscaling_speed: 8
idle_timeout_minutes: 3
auth_mode: token

metadata:
  tiltyard:
    idle_minutes: 30 # then the cluster ends itself, once every run is in the bucket
    max_machine_hours: 200 # it also ends itself once so much is billed since its head was launched
    # With the price of an hour of each node type, bills are also in money, and can have a cap in it.
    # prices: { head: 0.12, worker: 0.35 }
    # max_cost: 50

provider:
  type: gcp
  project_id: CHANGE-ME
  region: us-central1
  availability_zone: us-central1-a
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: { CPU: 0 } # it plays no games
    max_workers: 0
    node_config:
      machineType: t2d-standard-2
      serviceAccounts:
        - email: tiltyard-head@CHANGE-ME.iam.gserviceaccount.com
          scopes: [https://www.googleapis.com/auth/cloud-platform]
      disks: &disks
        - boot: true
          autoDelete: true
          type: PERSISTENT
          initializeParams:
            diskSizeGb: "30"
            sourceImage: projects/ubuntu-os-cloud/global/images/family/ubuntu-2404-lts-amd64
      networkInterfaces: &network
        - subnetwork: regions/us-central1/subnetworks/tiltyard
          accessConfigs: [{ name: External NAT, type: ONE_TO_ONE_NAT }]
  worker: # it has no service account, and so no rights in the project
    resources: { CPU: 16 }
    min_workers: 0
    max_workers: 8
    node_config:
      machineType: t2d-standard-16
      scheduling: { provisioningModel: SPOT, instanceTerminationAction: DELETE }
      disks: *disks
      networkInterfaces: *network

# Add what your bots need, such as default-jre-headless, to the packages.
# `tiltyard cluster up` writes the two lists of libraries. Tiltyard itself comes with each job.
setup_commands:
  - cloud-init status --wait || true
  - sudo apt-get update -q && sudo DEBIAN_FRONTEND=noninteractive apt-get install -qy -o DPkg::Lock::Timeout=300 python3-venv g++
  - python3 -m venv ~/venv && ~/venv/bin/pip install -q uv
  - >-
    ~/venv/bin/uv pip install -q --compile-bytecode --python ~/venv -r ~/tiltyard-versions.txt ||
    ~/venv/bin/uv pip install -q --compile-bytecode --python ~/venv -r ~/tiltyard-requirements.txt
  - grep -q venv/bin ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH' >> ~/.bashrc
head_setup_commands:
  - ~/venv/bin/uv pip install -q --python ~/venv 'google-api-python-client>=2.170,<3' 'cryptography>=44,<52'
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    TILTYARD_RUNS=gs://CHANGE-ME-tiltyard/runs
    RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=off RAY_worker_niceness=0
    RAY_health_check_period_ms=1000 RAY_health_check_timeout_ms=2000 RAY_health_check_failure_threshold=3
    ray start --head --port=6379 --num-cpus=0 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=off RAY_worker_niceness=0
    RAY_health_check_period_ms=1000 RAY_health_check_timeout_ms=2000 RAY_health_check_failure_threshold=3
    ray start --address=$RAY_HEAD_IP:6379
