# `npm run krew` adds the version, and this platform's archive with its checksum.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: sluice
spec:
  shortDescription: Preview a node drain, then run it safely
  description: |
    Says what a drain will do (what blocks, what goes down, where each pod
    lands), drains without an avoidable outage, and rolls a pool through
    maintenance one healthy node at a time.
  caveats: It needs Node 20.19 or later on your PATH.
