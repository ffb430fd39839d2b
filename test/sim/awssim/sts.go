package awssim

import (
	"fmt"
	"regexp"
	"time"
)

const minSession = 15 * time.Minute

var sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)

func getCallerIdentity(q *request) (reply, error) {
	return func(d *document) {
		d.text("Account", q.call.Account)
		d.text("Arn", q.key.arn)
		d.text("UserId", q.key.id)
	}, nil
}

func assumeRole(q *request) (reply, error) {
	arn, externalID := q.text("RoleArn"), q.text("ExternalId")
	if q.has("ExternalId") && len(externalID) < 2 {
		return nil, refuse("ValidationError", "ExternalId must have at least 2 characters")
	}
	r := q.sim.roles[arn]
	if r == nil || r.trust.ExternalID != "" && r.trust.ExternalID != externalID {
		return nil, refuse("AccessDenied", "User: %s is not authorized to perform: sts:AssumeRole on resource: %s", q.key.arn, arn)
	}
	if q.key.SessionToken != "" {
		return r.startSession(q, time.Hour) // AWS's limit for a chain of roles.
	}
	return r.startSession(q, r.trust.MaxSession)
}

func assumeRoleWithWebIdentity(q *request) (reply, error) {
	r := q.sim.roles[q.text("RoleArn")]
	if r == nil || r.trust.WebIdentityToken == "" {
		return nil, refuse("AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity")
	}
	if q.text("WebIdentityToken") != r.trust.WebIdentityToken {
		return nil, refuse("InvalidIdentityToken", "The web identity token could not be validated")
	}
	return r.startSession(q, r.trust.MaxSession)
}

func (r *role) startSession(q *request, longest time.Duration) (reply, error) {
	name := q.text("RoleSessionName")
	if !sessionName.MatchString(name) {
		return nil, refuse("ValidationError", "RoleSessionName must match %s", sessionName)
	}
	seconds, err := q.number("DurationSeconds", 3600)
	if err != nil {
		return nil, err
	}
	length := time.Duration(seconds) * time.Second
	if length < minSession || length > longest {
		return nil, refuse("ValidationError", "DurationSeconds must be from %.0f to %.0f", minSession.Seconds(), longest.Seconds())
	}

	k := r.newKey("ASIA")
	k.SessionToken = q.sim.newID("session")
	k.CanExpire, k.Expires = true, time.Now().Add(length)
	k.arn = fmt.Sprintf("arn:aws:sts::%s:assumed-role/%s/%s", r.account, r.name, name)
	k.id = r.id + ":" + name
	issued := *k
	return func(d *document) {
		d.element("Credentials", func() {
			d.text("AccessKeyId", issued.AccessKeyID)
			d.text("SecretAccessKey", issued.SecretAccessKey)
			d.text("SessionToken", issued.SessionToken)
			d.time("Expiration", issued.Expires)
		})
		d.element("AssumedRoleUser", func() {
			d.text("Arn", issued.arn)
			d.text("AssumedRoleId", issued.id)
		})
	}, nil
}
