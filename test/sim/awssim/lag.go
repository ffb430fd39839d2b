package awssim

import "time"

// SetLag makes every read see the state as it was d ago. Writes still act on
// the true state. What was written before this call is visible at once, so an
// estate can be built first and the lag set afterwards.
func (s *Sim) SetLag(d time.Duration) { s.setLag(d, false) }

// SetRandomLag is like SetLag, but each read, and each page of a list, picks
// any state that held during the last d. So a read can see an older state than
// the read before it, or only the first few of several writes made at one instant.
func (s *Sim) SetRandomLag(d time.Duration) { s.setLag(d, true) }

func (s *Sim) setLag(d time.Duration, random bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lag, s.randomLag = d, random
	for _, r := range s.regions {
		r.history.settle(time.Now())
	}
}

// laggingView picks the revision that a read sees.
func (r *Region) laggingView() revision {
	h := r.history
	h.settle(time.Now().Add(-r.sim.lag))
	if r.sim.randomLag {
		return h.settled + revision(r.sim.rand.IntN(len(h.pending)+1))
	}
	return h.settled
}
