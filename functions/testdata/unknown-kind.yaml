# Someone else's Composition calls the function.
apiVersion: example.org/v1
kind: Bucket
metadata: {name: logs, namespace: team-a}
--- # The function answers:
results:
- message: 'cannot compose kind "Bucket" of "example.org/v1": use this function only
    in Compositions for Selvage''s tenant kinds'
  severity: SEVERITY_FATAL
  target: TARGET_COMPOSITE
