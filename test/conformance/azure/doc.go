// Package azure runs the conformance suite on the Azure plugin, against the
// strict simulator, and tests what only Azure has.
package azure
