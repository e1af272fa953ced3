process_names:
{{- range $role, $name := .Names}}{{if not (eq $role "node" "tax" "payments")}}
  - name: {{$name}}
    cmdline: ['/run/lab/{{$name}}/|^postgres: {{$name}}:']
{{- end}}{{end}}
