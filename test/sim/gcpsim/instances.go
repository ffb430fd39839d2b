package gcpsim

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

const tagsPerInstance = 64

// tagsOf returns tags in Google's order, with their fingerprint.
func tagsOf(items []string) Tags {
	items = slices.Sorted(slices.Values(items))
	digest := sha256.Sum256([]byte(strings.Join(items, " ")))
	return Tags{items, base64.URLEncoding.EncodeToString(digest[:8])}
}

func checkTags(items []string) *apiError {
	if len(items) > tagsPerInstance {
		return invalid("tags", "At most %d tags are allowed.", tagsPerInstance)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(items)))) < len(items) {
		return invalid("tags", "Duplicate tags are not allowed.")
	}
	return checkNames("tags", items...)
}

func (q *request) instance() (Instance, *apiError) {
	vm, ok := q.project.state.Instances[q.call.Resource]
	if !ok || vm.Zone != q.zone() {
		return vm, notFound(q.call.Resource)
	}
	return vm, nil
}

func getInstance(q *request) ([]byte, *apiError) {
	vm, refusal := q.instance()
	return encode(vm), refusal
}

// setTags replaces all of a VM's tags.
func setTags(q *request) (*work, *apiError) {
	vm, refusal := q.instance()
	if refusal != nil {
		return nil, refusal
	}
	var tags Tags
	if refusal := decode(q.call.Body, &tags); refusal != nil {
		return nil, refusal
	}
	if tags.Fingerprint != vm.Tags.Fingerprint {
		return nil, refuse(http.StatusPreconditionFailed, "conditionNotMet", "Supplied fingerprint does not match current tags fingerprint.")
	}
	instances := q.project.state.Instances
	return &work{"instances/" + vm.Name, func() *operationError {
		now := instances[vm.Name]
		if now.ID != vm.ID {
			return vanished(vm.Name)
		}
		if now.Tags.Fingerprint != tags.Fingerprint {
			return &operationError{"CONDITION_NOT_MET", "Supplied fingerprint does not match current tags fingerprint."}
		}
		now.Tags = tagsOf(tags.Items)
		instances[vm.Name] = now
		return nil
	}}, checkTags(tags.Items)
}
