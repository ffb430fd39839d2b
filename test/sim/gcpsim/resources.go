package gcpsim

// These types are the wire format, and what Project.State returns. A value that
// the simulator holds is replaced and never changed, so states can share them.

const linkPrefix = "https://www.googleapis.com/compute/v1/"

// A Firewall is a VPC firewall rule.
type Firewall struct {
	Name                  string     `json:"name"`
	Description           string     `json:"description,omitempty"`
	Network               string     `json:"network"`
	Direction             string     `json:"direction"`
	Priority              *int       `json:"priority"`
	Disabled              bool       `json:"disabled"`
	Allowed               []Service  `json:"allowed,omitempty"`
	Denied                []Service  `json:"denied,omitempty"`
	SourceRanges          []string   `json:"sourceRanges,omitempty"`
	DestinationRanges     []string   `json:"destinationRanges,omitempty"`
	SourceTags            []string   `json:"sourceTags,omitempty"`
	TargetTags            []string   `json:"targetTags,omitempty"`
	SourceServiceAccounts []string   `json:"sourceServiceAccounts,omitempty"`
	TargetServiceAccounts []string   `json:"targetServiceAccounts,omitempty"`
	LogConfig             *LogConfig `json:"logConfig,omitempty"`
}

// A Service is a protocol and some of its ports, or all of them.
type Service struct {
	Protocol string   `json:"IPProtocol"`
	Ports    []string `json:"ports,omitempty"`
}

// LogConfig says whether a rule's connections are logged.
type LogConfig struct {
	Enable bool `json:"enable"`
}

// An Instance is a VM.
type Instance struct {
	ID              string            `json:"id"`
	Name            string            `json:"name"`
	Zone            string            `json:"zone"`
	Status          string            `json:"status"`
	Labels          map[string]string `json:"labels,omitempty"`
	Tags            Tags              `json:"tags"`
	Interfaces      []Interface       `json:"networkInterfaces"`
	ServiceAccounts []Identity        `json:"serviceAccounts,omitempty"`
}

// Tags are a VM's network tags.
type Tags struct {
	Items       []string `json:"items,omitempty"`
	Fingerprint string   `json:"fingerprint"`
}

// An Interface is one of a VM's NICs.
type Interface struct {
	Name    string  `json:"name"`
	Network string  `json:"network"`
	IPv4    string  `json:"networkIP,omitempty"`
	IPv6    string  `json:"ipv6Address,omitempty"`
	Aliases []Alias `json:"aliasIpRanges,omitempty"`
}

// An Alias is a further range of a NIC.
type Alias struct {
	Range string `json:"ipCidrRange"`
}

// An Identity is the service account that a VM runs as.
type Identity struct {
	Email string `json:"email"`
}

// A Network is a VPC network.
type Network struct {
	Name     string `json:"name"`
	SelfLink string `json:"selfLink"`
	// Order is AFTER_CLASSIC_FIREWALL or BEFORE_CLASSIC_FIREWALL.
	Order    string           `json:"networkFirewallPolicyEnforcementOrder"`
	Policies []FirewallPolicy `json:"-"`
}

// A Subnetwork is a network's ranges in one region.
type Subnetwork struct {
	Name    string `json:"name"`
	Network string `json:"network"`
	Region  string `json:"region"`
	IPv4    string `json:"ipCidrRange"`
	IPv6    string `json:"internalIpv6Prefix,omitempty"`
}

// A FirewallPolicy is rules that are kept apart from a network's own.
type FirewallPolicy struct {
	Name string `json:"name"`
	// Type is HIERARCHY or NETWORK.
	Type  string       `json:"type"`
	Rules []PolicyRule `json:"rules"`
}

// A PolicyRule is a rule of a firewall policy.
type PolicyRule struct {
	Priority  int    `json:"priority"`
	Direction string `json:"direction"`
	// Action is allow, deny or goto_next.
	Action string      `json:"action"`
	Match  PolicyMatch `json:"match"`
}

// A PolicyMatch is the traffic that a policy's rule is for.
type PolicyMatch struct {
	Sources      []string        `json:"srcIpRanges,omitempty"`
	Destinations []string        `json:"destIpRanges,omitempty"`
	Services     []PolicyService `json:"layer4Configs"`
}

// A PolicyService is a Service as firewall policies spell it.
type PolicyService struct {
	Protocol string   `json:"ipProtocol"`
	Ports    []string `json:"ports,omitempty"`
}

// A ForwardingRule is the front of a load balancer. A global one has no region.
type ForwardingRule struct {
	ID      string            `json:"id"`
	Name    string            `json:"name"`
	Region  string            `json:"region,omitempty"`
	Network string            `json:"network,omitempty"`
	Address string            `json:"IPAddress"`
	Scheme  string            `json:"loadBalancingScheme,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
}

// A Database is a Cloud SQL instance.
type Database struct {
	Name      string            `json:"name"`
	Region    string            `json:"region"`
	State     string            `json:"state"`
	Addresses []DatabaseAddress `json:"ipAddresses,omitempty"`
	Settings  DatabaseSettings  `json:"settings"`
}

// A DatabaseAddress is of type PRIMARY, which is public, or PRIVATE.
type DatabaseAddress struct {
	Type    string `json:"type"`
	Address string `json:"ipAddress"`
}

// DatabaseSettings hold a database's labels and its network.
type DatabaseSettings struct {
	Labels map[string]string `json:"userLabels,omitempty"`
	IP     struct {
		Network string `json:"privateNetwork,omitempty"`
	} `json:"ipConfiguration"`
}
