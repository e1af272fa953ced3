apiVersion: v1
kind: ServiceAccount
metadata: {{- include "korvus.metadata" . | nindent 2 }}
  annotations: {{- toYaml .Values.serviceAccountAnnotations | nindent 4 }}
{{- if .Values.cluster.enabled }}
{{- /* Releases in two namespaces must not share a role. */}}
{{- $role := printf "%s:%s" .Release.Namespace (include "korvus.name" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $role }}
  labels: {{- include "korvus.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods, events, configmaps, nodes]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
    verbs: [list]
{{- range $namespace := .Values.cluster.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ quote $role }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "korvus.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "korvus.name" $ }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
