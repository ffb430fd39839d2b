package vsphere

import (
	"cmp"
	"slices"
	"time"

	"github.com/vmware/govmomi/vim25/types"
)

const (
	// encryptedMigration is sent in place of VmBeingHotMigratedEvent.
	encryptedMigration = "com.vmware.vc.vm.VmHotMigratingWithEncryptionEvent"
	tagAttached        = "com.vmware.cis.tagging.attach"
	tagDetached        = "com.vmware.cis.tagging.detach"

	// moveExpiry ends an announcement that nothing has confirmed or withdrawn.
	moveExpiry = 30 * time.Minute
)

// eventTypes leaves out the events of a finished migration, which can arrive
// before the VM's host changes. That change is what ends a move.
var eventTypes = []string{
	"VmBeingHotMigratedEvent", "VmBeingMigratedEvent", "VmBeingRelocatedEvent", encryptedMigration,
	"VmFailedMigrateEvent", "VmRelocateFailedEvent", tagAttached, tagDetached,
}

// events is what vCenter's events add to its properties.
type events struct {
	lastKey int32
	// moves holds, by VM, the migrations that are under way.
	moves map[string]move
	// lastTagging is the key of the latest event that changed a tag.
	lastTagging int32
}

// A move names its destination by ID or, if it is encrypted, by name.
type move struct {
	hostID, hostName string
	announced        time.Time
}

// hear takes a page of events, which may repeat earlier ones.
func (e *events) hear(page []types.BaseEvent) {
	slices.SortFunc(page, func(a, b types.BaseEvent) int { return cmp.Compare(a.GetEvent().Key, b.GetEvent().Key) })
	for _, event := range page {
		if key := event.GetEvent().Key; key > e.lastKey {
			e.lastKey = key
			e.note(event)
		}
	}
}

func (e *events) note(event types.BaseEvent) {
	var vm string
	if argument := event.GetEvent().Vm; argument != nil {
		vm = argument.Vm.Value
	}
	m := move{announced: event.GetEvent().CreatedTime}
	switch event := event.(type) {
	case *types.VmBeingHotMigratedEvent:
		m.hostID = event.DestHost.Host.Value
	case *types.VmBeingMigratedEvent:
		m.hostID = event.DestHost.Host.Value
	case *types.VmBeingRelocatedEvent:
		m.hostID = event.DestHost.Host.Value
	case *types.EventEx:
		if event.EventTypeId != encryptedMigration {
			e.lastTagging = event.Key
			return
		}
		vm = cmp.Or(vm, event.ObjectId)
		if i := slices.IndexFunc(event.Arguments, func(a types.KeyAnyValue) bool { return a.Key == "destHost" }); i >= 0 {
			m.hostName, _ = event.Arguments[i].Value.(string)
		}
	default:
		delete(e.moves, vm)
		return
	}
	e.moves[vm] = m
}
