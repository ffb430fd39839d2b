package awssim

import (
	"slices"
	"time"
)

type attachment struct {
	id                  string
	instance            string // Empty if a service manages the interface.
	device              int
	since               time.Time
	deleteOnTermination bool
}

func (r *Region) newAttachment(instanceID string, device int) attachment {
	return attachment{id: r.sim.newID("eni-attach"), instance: instanceID, device: device, since: time.Now()}
}

// attach joins and stores an instance and an interface. Both must be the
// caller's own copies.
func (r *Region) attach(i *instance, n *nic, device int) error {
	if n.attachment.id != "" {
		return refuse("InvalidNetworkInterface.InUse", "The interface %s is in use", n.id)
	}
	if device < 0 {
		return invalid("DeviceIndex must be given, and not be negative")
	}
	for _, other := range r.nicsOf(i, latest) {
		if other.attachment.device == device {
			return invalid("The instance %s already has an interface at device index %d", i.id, device)
		}
		if other.zone != n.zone {
			return refuse("InvalidParameterCombination", "The interface and the instance are in different availability zones")
		}
	}
	n.attachment = r.newAttachment(i.id, device)
	i.nics = append(slices.Clone(i.nics), n.id)
	r.nics.put(n.id, n)
	r.instances.put(i.id, i)
	return nil
}

func (r *Region) detach(n *nic) {
	i := *r.instances.get(n.attachment.instance, latest)
	i.nics = slices.DeleteFunc(slices.Clone(i.nics), func(id string) bool { return id == n.id })
	r.instances.put(i.id, &i)
	detached := *n
	detached.attachment = attachment{}
	r.nics.put(n.id, &detached)
}

func attachNetworkInterface(q *request) (reply, error) {
	i, err := instances.find(q.region, q.text("InstanceId"))
	if err != nil {
		return nil, err
	}
	if i.state() != running {
		return nil, refuse("IncorrectState", "The instance %s is %s", i.id, i.state().name)
	}
	n, err := nics.find(q.region, q.text("NetworkInterfaceId"))
	if err != nil {
		return nil, err
	}
	device, err := q.number("DeviceIndex", -1)
	if err != nil {
		return nil, err
	}
	attached := *n
	return func(d *document) { d.text("attachmentId", attached.attachment.id) },
		q.region.attach(new(*i), &attached, device)
}

func detachNetworkInterface(q *request) (reply, error) {
	q.ignore("Force")
	id := q.text("AttachmentId")
	if id == "" {
		return nil, missing("AttachmentId")
	}
	for _, n := range q.region.nics.all(latest) {
		if n.attachment.id != id {
			continue
		}
		if err := n.checkOwned(); err != nil {
			return nil, err
		}
		if n.attachment.device == 0 {
			return nil, refuse("OperationNotPermitted", "The interface at device index 0 cannot be detached")
		}
		q.region.detach(n)
		return done, nil
	}
	return nil, refuse("InvalidAttachmentID.NotFound", "The attachment '%s' does not exist", id)
}

func (d *document) attachment(a attachment) {
	d.text("attachmentId", a.id)
	d.number("deviceIndex", a.device)
	d.text("status", "attached")
	d.time("attachTime", a.since)
	d.flag("deleteOnTermination", a.deleteOnTermination)
}
