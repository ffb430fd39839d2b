package awssim

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"regexp"
	"strings"
	"time"
)

var authorizationHeader = regexp.MustCompile(
	`^AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/[^/]+/aws4_request, ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// A signature is what a request says of itself under Signature Version 4.
type signature struct{ accessKey, region, headers, digest string }

func signatureOf(r *http.Request) (signature, bool) {
	m := authorizationHeader.FindStringSubmatch(r.Header.Get("Authorization"))
	if m == nil {
		return signature{}, false
	}
	return signature{accessKey: m[1], region: m[2], headers: m[3], digest: m[4]}, true
}

// authenticate finds the caller, and from its signature the account and region.
func (q *request) authenticate(r *http.Request, payload []byte) error {
	if q.call.Action == "AssumeRoleWithWebIdentity" {
		return nil // The token is the credential.
	}
	codes := q.service.dialect
	sig, ok := signatureOf(r)
	if !ok {
		return refuse(codes.unsigned, "The request is not signed")
	}
	q.call.AccessKey, q.call.Region = sig.accessKey, sig.region

	q.sim.mu.Lock()
	defer q.sim.mu.Unlock()
	q.key = q.sim.keys[sig.accessKey]
	if q.key == nil || q.key.SessionToken != r.Header.Get("X-Amz-Security-Token") {
		return refuse(codes.unknownKey, "The access key or its session token is not valid")
	}
	p := q.key.principal
	q.call.Account, q.call.Principal, q.call.Tester = p.account, p.arn, p.tester
	if !q.verify(sig, r, payload) {
		return refuse(codes.badSignature, "The signature does not match the request and the secret key")
	}
	if q.key.CanExpire && !time.Now().Before(q.key.Expires) {
		return refuse(codes.expired, "The credentials have expired")
	}
	q.region = q.sim.region(regionKey{p.account, sig.region})
	return nil
}

// verify signs the request again with the key's true secret, and compares.
func (q *request) verify(sig signature, r *http.Request, payload []byte) bool {
	signedAt, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err != nil {
		return false
	}
	target := *r.URL
	again := &http.Request{Method: r.Method, URL: &target, Host: r.Host, Header: http.Header{}}
	for name := range strings.SplitSeq(sig.headers, ";") {
		switch name {
		case "host":
		case "content-length":
			again.ContentLength = r.ContentLength
		default:
			again.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
	}
	sum := sha256.Sum256(payload)
	err = q.sim.signer.SignHTTP(r.Context(), q.key.Credentials, again, hex.EncodeToString(sum[:]), q.service.name, sig.region, signedAt)
	return err == nil && strings.HasSuffix(again.Header.Get("Authorization"), "Signature="+sig.digest)
}

// authorize checks the IAM actions that a request needs.
func (q *request) authorize() error {
	if q.key == nil || q.call.Action == "GetCallerIdentity" {
		return nil
	}
	needs := []string{q.service.name + ":" + q.call.Action}
	if q.has("TagSpecification") {
		needs = append(needs, "ec2:CreateTags")
	}
	for _, action := range needs {
		if q.key.principal.denies(action) {
			return q.denial(action)
		}
	}
	return nil
}

// denial follows AWS's wording, because clients take the action's name from it.
func (q *request) denial(action string) error {
	const format = "User: %s is not authorized to perform: %s because no identity-based policy allows the %[2]s action"
	if q.service.name != serviceEC2 {
		return refuse("AccessDenied", format, q.key.arn, action)
	}
	return refuse("UnauthorizedOperation",
		"You are not authorized to perform this operation. "+format+". Encoded authorization failure message: %[3]x",
		q.key.arn, action, sha256.Sum256([]byte(q.id())))
}
