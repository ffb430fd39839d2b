package awssim

import (
	"fmt"
	"net/netip"
	"time"
)

// A Region is what one account owns in one region. Its methods make no HTTP
// call: they are not logged, throttled or passed to hooks. What they write is
// checked like any other write, and lags like any other.
type Region struct {
	sim *Sim
	regionKey

	history       *history
	vpcs          *table[vpc]
	subnets       *table[subnet]
	leases        *table[lease]
	groups        *table[group]
	nics          *table[nic]
	instances     *table[instance]
	prefixLists   *table[prefixList]
	loadBalancers *table[loadBalancer]
	databases     *table[database]

	lastLeased map[block]netip.Addr
	replies    map[string]reply // By action and client token.
}

type regionKey struct{ account, name string }

// Region returns an account's region. Every region exists, and starts empty,
// without even a default VPC.
func (s *Sim) Region(account, name string) *Region {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.region(regionKey{account, name})
}

func (s *Sim) region(key regionKey) *Region {
	if r := s.regions[key]; r != nil {
		return r
	}
	h := &history{}
	r := &Region{
		sim:           s,
		regionKey:     key,
		history:       h,
		vpcs:          newTable[vpc](h),
		subnets:       newTable[subnet](h),
		leases:        newTable[lease](h),
		groups:        newTable[group](h),
		nics:          newTable[nic](h),
		instances:     newTable[instance](h),
		prefixLists:   newTable[prefixList](h),
		loadBalancers: newTable[loadBalancer](h),
		databases:     newTable[database](h),
		lastLeased:    map[block]netip.Addr{},
		replies:       map[string]reply{},
	}
	s.regions[key] = r
	return r
}

// transact keeps all of write's changes or, if it fails, none.
func (r *Region) transact(write func() error) error {
	if err := write(); err != nil {
		r.history.rollBack()
		return err
	}
	now := time.Now()
	r.history.commit(now)
	r.history.settle(now.Add(-r.sim.lag))
	return nil
}

// update is transact for callers that hold no lock.
func (r *Region) update(write func() error) error {
	r.sim.writing.Lock()
	defer r.sim.writing.Unlock()
	r.sim.mu.Lock()
	defer r.sim.mu.Unlock()
	return r.transact(write)
}

func (r *Region) arn(service, resource string) string {
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s", service, r.name, r.account, resource)
}
