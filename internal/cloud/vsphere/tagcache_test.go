package vsphere

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestHangingTagsDoNotHoldUpListings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers, news := make(chan vmTags, 1), make(chan struct{}, 1)
		c := &tagCache{maxAge: time.Minute, notify: func() { news <- struct{}{} }, read: func([]string, vmTags, bool) (vmTags, error) { return <-answers, nil }}
		expect := func(what string, wait time.Duration, team string, vms ...string) {
			t.Helper()
			start := time.Now()
			got, err := c.get(t.Context(), vms, 0)
			if took := time.Since(start); took != wait || got["a"]["team"] != team || (err != nil) != (team == "") {
				t.Errorf("%s took %v and gave %v, %v", what, took, got, err)
			}
		}
		answers <- vmTags{"a": {"team": "old"}}
		expect("The first listing", 0, "old", "a")
		<-news

		time.Sleep(2 * time.Minute)
		expect("A listing with old tags", 0, "old", "a")
		expect("A listing with a new VM", tagPatience, "", "a", "b")
		expect("The next one", 0, "", "a", "b")
		answers <- vmTags{"a": {"team": "new"}, "b": nil}
		<-news
		expect("A listing after the answer", 0, "new", "a", "b")
	})
}
