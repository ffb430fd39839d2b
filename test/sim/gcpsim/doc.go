// Package gcpsim is a strict, stateful simulator of Compute Engine's firewall
// rules and network tags, with as much of the rest of Compute Engine and Cloud
// SQL as an inventory needs. One [Sim] is one http.Handler for both APIs and
// for Google's token service, in any number of projects.
//
// It refuses what Google refuses, with Google's reasons, and a refused write
// changes nothing. It also has Google's dangerous defaults: a rule without
// targets covers every VM, and one without peers covers the world. It refuses
// any method, parameter or field that it does not model, so that no test passes
// because a request was half understood. It has no filters, field masks,
// request IDs, peering or IAM conditions, and does not check the form of labels.
//
// The product signs in as an [Account], and meets lag, throttling and faults.
// The test builds and inspects an estate through [Project], and meets none.
//
// All methods are safe for concurrent use. The simulator runs on fake time in a
// testing/synctest bubble; package pipenet carries HTTP there.
package gcpsim
