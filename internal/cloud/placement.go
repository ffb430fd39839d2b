package cloud

// A Placement is where a private cloud's VMs run and what they are plugged
// into, which is all that a fabric needs to know. Its maps are by ID. It is
// never changed once listed.
type Placement struct {
	Hosts      map[string]Host
	PortGroups map[string]PortGroup
	Guests     map[string]Guest
}

// A Host is a hypervisor.
type Host struct {
	Name string
	// Cluster is shared by the hosts that a VM could move between.
	Cluster string
	// Switches names the distributed switches that it is a member of.
	Switches []string
	// Unreachable says that what is known of its VMs may be out of date.
	Unreachable bool
}

// A PortGroup is a network that a VM's NIC can be plugged into.
type PortGroup struct {
	Name string
	// Switch names its distributed switch, if it is on one.
	Switch string
	// VLAN is its one tag, or 0 if it has none.
	VLAN int
	// Unsupported, if set, says what it has in place of one tag: "a trunk".
	Unsupported string
}

// A Guest is a VM, as the fabric sees it.
type Guest struct {
	Name string
	// Host is where it is, and Destination where a migration that has been
	// announced is taking it.
	Host, Destination string
	Running           bool
	PortGroups        []string
}
