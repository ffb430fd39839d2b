// Package awssim is a strict, stateful simulator of EC2's security groups,
// network interfaces and instances, with as much of STS, Elastic Load Balancing
// and RDS as an inventory needs. One [Sim] is one http.Handler for all four
// services, in any number of accounts and regions, and speaks to the real SDK.
//
// It refuses what AWS refuses, with AWS's error codes, and a refused write
// changes nothing. It also refuses any action, parameter or filter that it does
// not model, so that no test passes because a request was half understood. It
// has no VPC peering, rule IDs, public addresses or IAM conditions. Every list
// in a response is shuffled.
//
// A test plays two parts. The product signs with a key from [Sim.AddUser] or
// assumes a role from [Sim.AddRole], and meets lag, throttling and faults. The
// test itself signs with a key from [Sim.AddTester], or goes through [Region],
// and meets none of them.
//
// All methods are safe for concurrent use. The simulator reads time.Now and
// starts no goroutines, so it runs on fake time in a testing/synctest bubble;
// package pipenet carries HTTP there. The same seed and the same sequence of
// calls give the same responses.
package awssim
