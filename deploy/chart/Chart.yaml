apiVersion: v2
name: sluice
description: Preview a Kubernetes node drain, run it without an avoidable outage, and watch it happen.
type: application
version: 0.2.0
appVersion: 0.2.0
