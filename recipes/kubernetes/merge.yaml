# Joins what shards.yaml wrote. The job fails if a gate does.
apiVersion: batch/v1
kind: Job
metadata:
  name: mutabyte-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: YOUR_IMAGE
          command: [mutabyte, merge, --report-dir, /reports]
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: mutabyte-reports }
