apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "hexshard.metadata" (list . "ingress") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - { hosts: [{{ quote $.Values.host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote .Values.host }}
      http:
        paths:
          {{- /* A node answers at this path and at /transports under it, so no controller has to rewrite them. */}}
          {{- range until (int .Values.node.maxReplicas) }}
          - path: /nodes/{{ . }}/play
            pathType: Prefix
            backend:
              service:
                name: {{ include "hexshard.name" (list $ "node") }}-{{ . }}
                port: { name: http }
          {{- end }}
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "hexshard.name" (list . "api") }}
                port: { name: http }
