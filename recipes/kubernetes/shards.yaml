# The image has mutabyte, and the built project in its working directory. Settings and gates go in mutabyte.toml.
# The claim must allow ReadWriteMany.
#
#   kubectl create -f shards.yaml
#   kubectl wait --for=condition=complete --timeout=6h job/mutabyte-shards
#   kubectl create -f merge.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: mutabyte-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: YOUR_IMAGE
          command: [sh, -c]
          # The index counts from 0, and shards from 1. Exit code 4 is for the merge to report.
          args:
            - >-
              mutabyte run --shard $((JOB_COMPLETION_INDEX + 1))/4 --report-dir /reports --cache-dir /reports/cache
              --jobs 2 --max-memory 2g || [ $? = 4 ]
          resources:
            requests: { cpu: "2", memory: 6Gi }
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: mutabyte-reports }
