# Read by scripts/release, which sets VERSION. It always makes a snapshot, since a snapshot is never published.
version: 2
project_name: keyql

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
