package awssim

import (
	"time"

	"golang.org/x/time/rate"
)

// A bucket is the shape of one of EC2's token buckets. Each action has its own
// in every account and region.
type bucket struct {
	size      int
	perSecond rate.Limit
}

var (
	describeBucket    = bucket{100, 20}
	describeAllBucket = bucket{50, 10} // For a list with no filter, ID or page size.
	mutateBucket      = bucket{50, 5}
	attachBucket      = bucket{100, 5}
	tagBucket         = bucket{100, 10}
	launchBucket      = bucket{5, 2}
)

type bucketKey struct {
	regionKey
	action string
	bucket bucket
}

// SetRateLimits turns EC2's token buckets on or off. They start on.
func (s *Sim) SetRateLimits(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rateLimits = on
}

// SetThrottleRate throttles each call to any service with probability p,
// whatever the token buckets hold.
func (s *Sim) SetThrottleRate(p float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.throttleRate = p
}

func (q *request) throttle() error {
	if !q.call.Tester && (q.sim.rand.Float64() < q.sim.throttleRate || !q.takeToken()) {
		return refuse(q.service.dialect.throttled, "Request limit exceeded.")
	}
	return nil
}

func (q *request) takeToken() bool {
	b := q.action.bucket
	if !q.sim.rateLimits || b.size == 0 {
		return true
	}
	if q.describesAll() {
		b = describeAllBucket
	}
	key := bucketKey{q.region.regionKey, q.call.Action, b}
	if q.sim.buckets[key] == nil {
		q.sim.buckets[key] = rate.NewLimiter(b.perSecond, b.size)
	}
	return q.sim.buckets[key].AllowN(time.Now(), 1)
}

func (q *request) describesAll() bool {
	var ids string
	switch q.call.Action {
	case "DescribeInstances":
		ids = "InstanceId"
	case "DescribeNetworkInterfaces":
		ids = "NetworkInterfaceId"
	case "DescribeSecurityGroups":
		ids = "GroupId"
	default:
		return false
	}
	return !q.has(ids) && !q.has("Filter") && !q.has("MaxResults")
}
