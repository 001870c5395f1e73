{{- $node := list . "node" -}}
{{- $name := include "hexshard.name" $node -}}
# Nodes keep nothing. They are a StatefulSet for their numbers, each of which has an address that lasts.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "hexshard.metadata" $node | nindent 2 }}
spec:
  {{- if eq (int .Values.node.minReplicas) (int .Values.node.maxReplicas) }}
  replicas: {{ .Values.node.minReplicas }}
  {{- end }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels:
      {{- include "hexshard.selector" $node | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "hexshard.selector" $node | nindent 8 }}
    spec:
      {{- include "hexshard.pod" $node | nindent 6 }}
      # SIGTERM starts the drain, and the process exits when it is empty.
      terminationGracePeriodSeconds: {{ add .Values.node.drainSeconds 15 }}
      containers:
        - {{- include "hexshard.container" $node | nindent 10 }}
          env:
            - name: NUMBER
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: HEXSHARD_SERVER_KEY
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.secretName }}, key: HEXSHARD_SERVER_KEY }
            - name: HEXSHARD_URL
              value: http://{{ include "hexshard.name" (list . "api") }}:7700
            - name: HEXSHARD_NAME
              value: {{ $name }}-$(NUMBER)
            - name: HEXSHARD_ADVERTISE
              value: {{ include "hexshard.url" . }}/nodes/$(NUMBER)
            - name: HEXSHARD_ADVERTISE_LINKS
              value: http://{{ $name }}-$(NUMBER):7700
            # An Ingress carries no UDP.
            - name: HEXSHARD_WEBTRANSPORT
              value: "off"
            - name: HEXSHARD_TICK_THREADS
              value: {{ quote .Values.node.tickThreads }}
            - name: HEXSHARD_DRAIN_TIMEOUT
              value: {{ .Values.node.drainSeconds }}s
            {{- include "hexshard.settings" . | indent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "hexshard.metadata" $node | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "hexshard.selector" $node | nindent 4 }}
{{- range until (int .Values.node.maxReplicas) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ . }}
  labels:
    {{- include "hexshard.selector" $node | nindent 4 }}
spec:
  # Control sends players to a node from the moment that it registers, which is before a probe can tell.
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ . }}
  ports:
    - { name: http, port: 7700, targetPort: http }
{{- end }}
