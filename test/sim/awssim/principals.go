package awssim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// A Principal is an IAM user or role. It may do everything in its account that
// it is not denied.
type Principal struct {
	sim           *Sim
	account, name string
	arn, id       string
	tester        bool
	denied        []*regexp.Regexp
}

// Trust says who may assume a role.
type Trust struct {
	// ExternalID, if set, must be given to AssumeRole. Callers from any
	// account are trusted otherwise.
	ExternalID string
	// WebIdentityToken is the one token that AssumeRoleWithWebIdentity accepts.
	WebIdentityToken string
	// MaxSession is the longest session that may be asked for; an hour if zero.
	MaxSession time.Duration
}

type role struct {
	*Principal
	trust Trust
}

type accessKey struct {
	aws.Credentials
	principal *Principal
	arn, id   string // The caller's identity, which for a role names the session.
}

// AddUser adds a user to an account, which it brings into being if need be.
func (s *Sim) AddUser(account, name string) *Principal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newPrincipal(account, "user", "AIDA", name)
}

// AddRole adds a role to an account.
func (s *Sim) AddRole(account, name string, trust Trust) *Principal {
	s.mu.Lock()
	defer s.mu.Unlock()
	trust.MaxSession = cmp.Or(trust.MaxSession, time.Hour)
	p := s.newPrincipal(account, "role", "AROA", name)
	s.roles[p.arn] = &role{p, trust}
	return p
}

// AddTester returns a key for the test's own calls to an account. They read the
// true state, are never throttled, take no tokens and skip the BeforeCall hook.
func (s *Sim) AddTester(account string) aws.Credentials {
	p := s.AddUser(account, "tester")
	p.tester = true
	return p.NewKey()
}

func (s *Sim) newPrincipal(account, kind, idPrefix, name string) *Principal {
	return &Principal{
		sim: s, account: account, name: name,
		arn: fmt.Sprintf("arn:aws:iam::%s:%s/%s", account, kind, name),
		id:  fmt.Sprintf("%s%017X", idPrefix, s.unique()),
	}
}

// ARN returns the principal's Amazon Resource Name.
func (p *Principal) ARN() string { return p.arn }

// NewKey returns a static key that is valid until it is revoked or expired.
func (p *Principal) NewKey() aws.Credentials {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	return p.newKey("AKIA").Credentials
}

func (p *Principal) newKey(idPrefix string) *accessKey {
	k := &accessKey{principal: p, arn: p.arn, id: p.id}
	k.AccessKeyID = fmt.Sprintf("%s%016X", idPrefix, p.sim.unique())
	k.SecretAccessKey = p.sim.newID("secret")
	p.sim.keys[k.AccessKeyID] = k
	return k
}

// Deny replaces the IAM actions that the principal is denied, such as
// "ec2:CreateTags" or "rds:*". With none, it allows everything again.
func (p *Principal) Deny(actions ...string) {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	p.denied = nil
	for _, a := range actions {
		p.denied = append(p.denied, wildcard(a))
	}
}

func (p *Principal) denies(action string) bool {
	return slices.ContainsFunc(p.denied, func(re *regexp.Regexp) bool { return re.MatchString(action) })
}

// RevokeKey makes a key unknown from now on.
func (s *Sim) RevokeKey(accessKeyID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.keys, accessKeyID)
}

// ExpireKey makes a key, if it is known, expire at the given time.
func (s *Sim) ExpireKey(accessKeyID string, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := s.keys[accessKeyID]; k != nil {
		k.CanExpire, k.Expires = true, at
	}
}
