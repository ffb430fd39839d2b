package account

import "context"

// changed returns the channel on which the session says that it has news. That
// is nil, and so never ready, for a cloud that can only be polled.
func (c *connection) changed() <-chan struct{} {
	if c.session == nil {
		return nil
	}
	return c.session.Changed
}

// readPushed reads the inventory if the session has news, and reports whether it did.
func (l *loop) readPushed(ctx context.Context) bool {
	if !l.pushed || l.refusal != nil {
		return false
	}
	l.pushed = false
	l.reader.Read(ctx, l.session.Services)
	return true
}

// disconnect ends whatever the session runs in the background.
func (c *connection) disconnect() {
	if c.session != nil && c.session.Close != nil {
		c.session.Close()
	}
}
