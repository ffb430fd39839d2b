package awssim

import "time"

// linger is how long a terminated instance stays in lists.
const linger = time.Hour

type instance struct {
	id, reservation      string
	image, instanceType  string
	vpc, subnet, zone    string   // Only the zone outlasts termination.
	nics                 []string // The primary interface comes first.
	launched, terminated time.Time
	tags                 tags
}

type instanceState struct {
	code int
	name string
}

var (
	running    = instanceState{16, "running"}
	terminated = instanceState{48, "terminated"}
)

func (i *instance) state() instanceState {
	if i.terminated.IsZero() {
		return running
	}
	return terminated
}

var instances = kind[instance]{
	noun: "instance ID", idPrefix: "i-", idParam: "InstanceId",
	malformed: "InvalidInstanceID.Malformed", notFound: "InvalidInstanceID.NotFound",
	pager:   ec2Pager(5, 1000),
	table:   func(r *Region) *table[instance] { return r.instances },
	tags:    func(i *instance) *tags { return &i.tags },
	expired: func(i *instance) bool { return i.state() == terminated && time.Since(i.terminated) >= linger },
	fields: map[string]field[instance]{
		"availability-zone":                      func(i *instance) []string { return one(i.zone) },
		"instance-id":                            func(i *instance) []string { return one(i.id) },
		"instance-state-name":                    func(i *instance) []string { return one(i.state().name) },
		"network-interface.network-interface-id": func(i *instance) []string { return i.nics },
		"subnet-id":                              func(i *instance) []string { return present(i.subnet) },
		"vpc-id":                                 func(i *instance) []string { return present(i.vpc) },
	},
}

func (r *Region) nicsOf(i *instance, rev revision) []*nic {
	return convert(i.nics, func(id string) *nic { return r.nics.get(id, rev) })
}

func terminateInstances(q *request) (reply, error) {
	ids := q.texts("InstanceId")
	if len(ids) == 0 {
		return nil, missing("InstanceId")
	}
	var before []*instance
	for _, id := range ids {
		i, err := instances.find(q.region, id)
		if err != nil {
			return nil, err
		}
		before = append(before, i)
		if i.state() == running {
			q.region.terminate(i)
		}
	}
	return func(d *document) {
		list(d, "instancesSet", before, func(i *instance) {
			d.text("instanceId", i.id)
			d.instanceState("previousState", i.state())
			d.instanceState("currentState", terminated)
		})
	}, nil
}

// terminate deletes the interfaces that were launched with i, and frees the rest.
func (r *Region) terminate(i *instance) {
	for _, n := range r.nicsOf(i, latest) {
		r.detach(n)
		if n.attachment.deleteOnTermination {
			r.deleteNIC(n)
		}
	}
	gone := *i
	gone.vpc, gone.subnet, gone.nics, gone.terminated = "", "", nil, time.Now()
	r.instances.put(i.id, &gone)
}

// A machine is an instance with its interfaces as of the same revision.
type machine struct {
	*instance
	nics []*nic
}

// reservations groups instances by the call that launched them.
func (r *Region) reservations(all []*instance, rev revision) [][]machine {
	var grouped [][]machine
	index := map[string]int{}
	for _, i := range all {
		at, ok := index[i.reservation]
		if !ok {
			at, index[i.reservation] = len(grouped), len(grouped)
			grouped = append(grouped, nil)
		}
		grouped[at] = append(grouped[at], machine{i, r.nicsOf(i, rev)})
	}
	return grouped
}

func describeInstances(q *request) (reply, error) {
	q.ignore("IncludeManagedResources") // Nothing is hidden.
	page, next, err := instances.describe(q)
	reservations := q.region.reservations(page, q.view)
	return func(d *document) {
		list(d, "reservationSet", reservations, func(machines []machine) { d.reservation(q.region, machines) })
		d.optional("nextToken", next)
	}, err
}

func (d *document) reservation(r *Region, machines []machine) {
	d.text("reservationId", machines[0].reservation)
	d.text("ownerId", r.account)
	list(d, "instancesSet", machines, func(m machine) {
		d.text("instanceId", m.id)
		d.text("imageId", m.image)
		d.text("instanceType", m.instanceType)
		d.instanceState("instanceState", m.state())
		d.time("launchTime", m.launched)
		d.element("placement", func() { d.text("availabilityZone", m.zone) })
		d.optional("vpcId", m.vpc)
		d.optional("subnetId", m.subnet)
		if len(m.nics) > 0 {
			d.text("privateIpAddress", m.nics[0].ipv4[0].String())
			d.groupSet(m.nics[0].groups)
		}
		list(d, "networkInterfaceSet", m.nics, func(n *nic) {
			d.nicSummary(r, n)
			d.element("attachment", func() { d.attachment(n.attachment) })
		})
		d.tagSet(m.tags)
	})
}

func (d *document) instanceState(name string, s instanceState) {
	d.element(name, func() {
		d.number("code", s.code)
		d.text("name", s.name)
	})
}
