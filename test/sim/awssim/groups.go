package awssim

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const defaultGroupName = "default"

// groupText is what a group's name and descriptions may hold.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]*$`)

func validGroupText(s string) bool { return len(s) <= 255 && groupText.MatchString(s) }

type group struct {
	id, vpc           string
	name, description string
	rules             [2][]rule // By direction.
	tags              tags
}

var groups = kind[group]{
	noun: "security group", idPrefix: "sg-", idParam: "GroupId",
	malformed: "InvalidGroupId.Malformed", notFound: "InvalidGroup.NotFound",
	pager: ec2Pager(5, 1000),
	table: func(r *Region) *table[group] { return r.groups },
	tags:  func(g *group) *tags { return &g.tags },
	fields: map[string]field[group]{
		"description":                   func(g *group) []string { return one(g.description) },
		"egress.ip-permission.group-id": func(g *group) []string { return g.references(egress) },
		"group-id":                      func(g *group) []string { return one(g.id) },
		"group-name":                    func(g *group) []string { return one(g.name) },
		"ip-permission.group-id":        func(g *group) []string { return g.references(ingress) },
		"vpc-id":                        func(g *group) []string { return one(g.vpc) },
	},
}

func (g *group) references(dir direction) []string {
	var ids []string
	for _, r := range g.rules[dir] {
		if r.peer.group != "" {
			ids = append(ids, r.peer.group)
		}
	}
	return ids
}

// newGroup returns a group, not yet stored, that allows nothing in and all out.
func (r *Region) newGroup(v *vpc, name, description string) *group {
	g := &group{id: r.sim.newID("sg"), vpc: v.id, name: name, description: description}
	g.rules[egress] = []rule{{traffic: allTraffic, peer: peer{cidr: netip.PrefixFrom(netip.IPv4Unspecified(), 0)}}}
	if v.cidr6.IsValid() {
		g.rules[egress] = append(g.rules[egress], rule{traffic: allTraffic, peer: peer{cidr: netip.PrefixFrom(netip.IPv6Unspecified(), 0)}})
	}
	return g
}

func (r *Region) groupARN(g *group) string { return r.arn(serviceEC2, "security-group/"+g.id) }

// groupIn finds a group for use in a VPC.
func (r *Region) groupIn(vpcID, id string) (*group, error) {
	g, err := groups.find(r, id)
	if err != nil {
		return nil, err
	}
	if g.vpc != vpcID {
		return nil, refuse(groups.notFound, "You have specified two resources that belong to different networks.")
	}
	return g, nil
}

func createSecurityGroup(q *request) (reply, error) {
	r := q.region
	name, description := q.text("GroupName"), q.text("GroupDescription")
	if err := checkGroupText(name, description); err != nil {
		return nil, err
	}
	t, err := q.tagSpecifications("security-group")
	if err != nil {
		return nil, err
	}
	v, err := q.vpcOrDefault()
	if err != nil {
		return nil, err
	}
	count := 0
	for _, other := range r.groups.all(latest) {
		if other.vpc == v.id && strings.EqualFold(other.name, name) {
			return nil, refuse("InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'", name, v.id)
		}
		count++
	}
	if quota := r.sim.quotas.GroupsPerRegion; count >= quota {
		return nil, refuse("SecurityGroupLimitExceeded", "A region has at most %d security groups", quota)
	}

	g := r.newGroup(v, name, description)
	g.tags = t["security-group"]
	r.groups.put(g.id, g)
	return func(d *document) {
		d.text("groupId", g.id)
		d.text("securityGroupArn", r.groupARN(g))
		d.tagSet(g.tags)
	}, nil
}

func checkGroupText(name, description string) error {
	switch {
	case name == "":
		return missing("GroupName")
	case description == "":
		return missing("GroupDescription")
	case strings.EqualFold(name, defaultGroupName):
		return invalid("The security group name '%s' is reserved", name)
	case !validGroupText(name) || strings.HasPrefix(strings.ToLower(name), groups.idPrefix):
		return invalid("A security group name has at most 255 characters, matches %s and does not start with sg-", groupText)
	case !validGroupText(description):
		return invalid("A security group description has at most 255 characters and matches %s", groupText)
	}
	return nil
}

func (q *request) vpcOrDefault() (*vpc, error) {
	if q.has("VpcId") {
		return vpcs.find(q.region, q.text("VpcId"))
	}
	if v := q.region.defaultVPC(); v != nil {
		return v, nil
	}
	return nil, refuse("VPCIdNotSpecified", "No VPC is given, and the region has no default VPC")
}

func deleteSecurityGroup(q *request) (reply, error) {
	g, err := groups.find(q.region, q.text("GroupId"))
	if err != nil {
		return nil, err
	}
	if g.name == defaultGroupName {
		return nil, refuse("CannotDelete", "The default group %s cannot be deleted", g.id)
	}
	if q.region.inUse(g) {
		return nil, refuse("DependencyViolation", "resource %s has a dependent object", g.id)
	}
	q.region.groups.delete(g.id)
	return func(d *document) {
		done(d)
		d.text("groupId", g.id)
	}, nil
}

// inUse reports whether an interface holds g, or another group refers to it.
func (r *Region) inUse(g *group) bool {
	for _, n := range r.nics.all(latest) {
		if slices.Contains(n.groups, groupRef{g.id, g.name}) {
			return true
		}
	}
	for _, other := range r.groups.all(latest) {
		if other != g && (slices.Contains(other.references(ingress), g.id) || slices.Contains(other.references(egress), g.id)) {
			return true
		}
	}
	return false
}

func describeSecurityGroups(q *request) (reply, error) {
	r := q.region
	page, next, err := groups.describe(q)
	return func(d *document) {
		list(d, "securityGroupInfo", page, func(g *group) {
			d.text("groupId", g.id)
			d.text("groupName", g.name)
			d.text("groupDescription", g.description)
			d.text("vpcId", g.vpc)
			d.text("ownerId", r.account)
			d.text("securityGroupArn", r.groupARN(g))
			d.permissions("ipPermissions", r, g.rules[ingress])
			d.permissions("ipPermissionsEgress", r, g.rules[egress])
			d.tagSet(g.tags)
		})
		d.optional("nextToken", next)
	}, err
}
