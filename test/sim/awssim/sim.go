package awssim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"golang.org/x/time/rate"
)

// A Sim is a simulated AWS.
type Sim struct {
	signer *v4.Signer

	// writing is held from the start of a write to the end of its AfterWrite
	// hook, so that the hook sees that write and no later one. Take it before mu.
	writing sync.Mutex

	// mu guards the fields below and all that they lead to. No hook runs under it.
	mu      sync.Mutex
	rand    *rand.Rand
	serial  uint64
	regions map[regionKey]*Region
	roles   map[string]*role
	keys    map[string]*accessKey
	buckets map[bucketKey]*rate.Limiter
	calls   Calls

	quotas       Quotas
	maxPageSize  int
	lag          time.Duration
	randomLag    bool
	rateLimits   bool
	throttleRate float64
	beforeCall   func(Call) Fault
	afterWrite   func(Call)
}

// New returns an empty simulator with AWS's default quotas and rate limits, and
// with no lag or faults. The seed decides IDs, list order and all other chance.
func New(seed uint64) *Sim {
	s := &Sim{
		signer:     v4.NewSigner(),
		rand:       rand.New(rand.NewPCG(seed, 0)),
		serial:     scramble(seed),
		regions:    map[regionKey]*Region{},
		roles:      map[string]*role{},
		keys:       map[string]*accessKey{},
		buckets:    map[bucketKey]*rate.Limiter{},
		rateLimits: true,
	}
	s.SetQuotas(Quotas{})
	return s
}

// Quotas are the limits of every account and region. A zero field means AWS's
// default.
type Quotas struct {
	// RulesPerGroup applies to each direction and address family. A reference
	// to a group counts in both families; a prefix list counts as its MaxEntries.
	RulesPerGroup      int // 60
	GroupsPerInterface int // 5
	GroupsPerRegion    int // 2,500, default groups included
	TagsPerResource    int // 50
}

// SetQuotas replaces the quotas. What already exceeds one stays, but cannot grow.
func (s *Sim) SetQuotas(q Quotas) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quotas = Quotas{
		RulesPerGroup:      cmp.Or(q.RulesPerGroup, 60),
		GroupsPerInterface: cmp.Or(q.GroupsPerInterface, 5),
		GroupsPerRegion:    cmp.Or(q.GroupsPerRegion, 2500),
		TagsPerResource:    cmp.Or(q.TagsPerResource, 50),
	}
}

// newID returns an ID in EC2's format, unique across accounts and regions.
func (s *Sim) newID(kind string) string {
	return fmt.Sprintf("%s-%017x", kind, s.unique())
}

// unique returns a number that looks random and never repeats. It does not draw
// on s.rand, so IDs do not depend on how many reads came before.
func (s *Sim) unique() uint64 {
	s.serial++
	return scramble(s.serial)
}

// scramble is a bijection that sends neighbouring numbers far apart.
func scramble(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	for range 3 {
		x = (x ^ x>>31) * odd
	}
	return x
}
