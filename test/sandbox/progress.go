package sandbox

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// reminderInterval is the longest that a slow step stays silent.
const reminderInterval = 20 * time.Second

// progress tells a waiting person what is going on.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	begun time.Time
}

func newProgress(out io.Writer) *progress {
	if out == nil {
		out = io.Discard
	}
	return &progress{out: out, begun: time.Now()}
}

func (p *progress) say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.out, "[%3.0fs] %s\n", time.Since(p.begun).Seconds(), line)
}

// begin announces a step, and repeats itself until end is called.
func (p *progress) begin(step string) (end func()) {
	p.say(step)
	ended := make(chan struct{})
	var reminders sync.WaitGroup
	reminders.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(reminderInterval):
				p.say(step + ": still working")
			}
		}
	})
	return func() {
		close(ended)
		reminders.Wait()
	}
}
