// Package aws runs the conformance suite on the AWS plugin, against the strict
// simulator and against moto, and tests what only AWS has.
package aws
