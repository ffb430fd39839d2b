// Package e2e tests Selvage as its users meet it: through a real Kubernetes API
// server and real Crossplane, judged by what the cloud then admits.
//
// Each test is a story with namespaces and cloud accounts of its own, in one
// shared sandbox. The files story, objects and wait know no cloud. A cloud adds
// files that start with its name: a fixture, a judge of flows, and its tests.
package e2e
