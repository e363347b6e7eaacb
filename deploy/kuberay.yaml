# One run on a Ray cluster of its own, which grows from zero workers and is deleted at the end.
# docs/own-machines.md has the commands. Put in your bucket, and your image of deploy/Dockerfile.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: tiltyard
spec:
  entrypoint: tiltyard train /experiment/experiment.toml --address auto --out s3://CHANGE-ME/runs/first
  # Time for a last commit when the job is stopped.
  runtimeEnvYAML: |
    env_vars: { RAY_JOB_STOP_WAIT_TIME_S: "30" }
  backoffLimit: 3 # after a lost head, a new cluster resumes the run
  # For each attempt. Reaching it ends the job for good, so all four take at most four times this.
  activeDeadlineSeconds: 21600
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 60
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: { mode: token }
    enableInTreeAutoscaling: true
    autoscalerOptions: { version: v2, idleTimeoutSeconds: 60, upscalingMode: Default }
    headGroupSpec:
      rayStartParams: { num-cpus: "0" } # it plays no games
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: head
              image: &image CHANGE-ME/tiltyard:0.1.0
              # The bucket's keys and region. Workers need none.
              envFrom: [{ secretRef: { name: tiltyard-bucket, optional: true } }]
              resources:
                requests: { cpu: "2", memory: 6Gi }
                limits: { cpu: "2", memory: 6Gi }
              volumeMounts: [{ name: experiment, mountPath: /experiment }]
          volumes:
            - name: experiment
              configMap: { name: tiltyard-experiment, defaultMode: 493 } # 0755, for programs
    workerGroupSpecs:
      - groupName: workers
        replicas: 0
        minReplicas: 0
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            restartPolicy: Never
            automountServiceAccountToken: false
            containers:
              - name: worker
                image: *image
                resources:
                  requests: { cpu: "8", memory: 8Gi }
                  limits: { cpu: "8", memory: 8Gi }
