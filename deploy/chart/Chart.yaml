apiVersion: v2
name: sluice
description: Preview a Kubernetes node drain, run it without an avoidable outage, and watch it happen.
type: application
version: 0.1.0
appVersion: 0.1.0
