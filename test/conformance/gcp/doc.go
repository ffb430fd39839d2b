// Package gcp runs the conformance suite on the GCP plugin, against the strict
// simulator, and tests what only GCP has.
package gcp
