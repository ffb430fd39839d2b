// Package policy is the one reading of what policies and grants mean. Resolve
// turns them, with snapshots of the accounts, into the rules that each NIC
// should have. The package is pure: it knows no cloud and makes no calls.
package policy
