# An autoscaling cluster on AWS. docs/aws.md goes through it.
# By hand: create the stack in aws-account.yaml, and put its bucket's name in TILTYARD_RUNS below.
# By hand: `tiltyard cluster init aws` does both.
cluster_name: tiltyard # the head's rights are tied to this name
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
  type: aws
  region: us-east-2 # and in AWS_REGION below
  cache_stopped_nodes: false # end machines, and so their disks, rather than stop them

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: { CPU: 0 } # it plays no games
    max_workers: 0
    node_config:
      InstanceType: m7a.large
      IamInstanceProfile: { Name: tiltyard-head }
      ImageId: &image resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      MetadataOptions: { HttpTokens: required }
      BlockDeviceMappings:
        - { DeviceName: /dev/sda1, Ebs: { VolumeSize: 40, VolumeType: gp3, DeleteOnTermination: true } }
  worker: # it has no role, and so no rights in the account
    resources: { CPU: 16 }
    min_workers: 0
    max_workers: 8
    node_config:
      InstanceType: c7a.4xlarge
      InstanceMarketOptions: { MarketType: spot }
      ImageId: *image
      MetadataOptions: { HttpTokens: required }
      BlockDeviceMappings:
        - { DeviceName: /dev/sda1, Ebs: { VolumeSize: 20, VolumeType: gp3, DeleteOnTermination: true } }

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
  - ~/venv/bin/uv pip install -q --python ~/venv 'boto3>=1.40,<2'
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    TILTYARD_RUNS=s3://CHANGE-ME/runs AWS_REGION=us-east-2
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
