# One LoRA run on one GPU; see docs/containers.md. It is an example, and has not been run on a cluster.
# It needs the image of deploy/Dockerfile, and a claim named tuneboard that supports flock and holds data/train.jsonl.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tuneboard-job
data:
  config.json: |
    {
      "model_name_or_path": "HuggingFaceTB/SmolLM2-135M-Instruct",
      "training_data_path": "/volume/data/train.jsonl",
      "output_dir": "/volume/runs/first",
      "save_model_dir": "/volume/models/first",
      "peft_method": "lora",
      "r": 8,
      "learning_rate": 2e-4,
      "num_train_epochs": 3,
      "save_strategy": "steps",
      "save_steps": 200
    }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tuneboard-job
spec:
  backoffLimit: 3
  podReplacementPolicy: Failed  # The next pod waits until this one has saved.
  podFailurePolicy:
    rules:
      - action: Ignore  # Pre-empted or drained. The next pod resumes.
        onPodConditions:
          - type: DisruptionTarget
      - action: FailJob  # The config is at fault, and another try would not help.
        onExitCodes:
          containerName: tuneboard
          operator: In
          values: [1]
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 600  # It must cover one step and one save.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tuneboard
          image: registry.example.com/tuneboard:latest
          env:
            - name: SFT_TRAINER_CONFIG_JSON_PATH
              value: /config/config.json
            - name: TUNEBOARD_HOME
              value: /volume/workspace
            - name: TUNEBOARD_CACHE
              value: /volume/cache/tuneboard
            - name: HF_HOME
              value: /volume/cache/huggingface
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef:
                  name: huggingface
                  key: token
                  optional: true
          resources:
            requests:
              cpu: "4"
            limits:
              memory: 16Gi
              nvidia.com/gpu: 1
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /config
              readOnly: true
            - name: volume
              mountPath: /volume
            - name: shared-memory
              mountPath: /dev/shm
      volumes:
        - name: config
          configMap:
            name: tuneboard-job
        - name: volume
          persistentVolumeClaim:
            claimName: tuneboard
        - name: shared-memory  # NCCL needs more than the default, with several GPUs.
          emptyDir:
            medium: Memory
