package aws

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/selvage-project/selvage/test/conformance"
	"github.com/selvage-project/selvage/test/sandbox"
	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
)

// TestGuaranteesOnMoto checks the plugin against an AWS that nobody here wrote.
func TestGuaranteesOnMoto(t *testing.T) {
	endpoint, stop, err := sandbox.StartMoto(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)

	var accounts atomic.Int64
	conformance.Guarantees(t, conformance.Fixture{RealTime: true, Inexpressible: inexpressible, New: func(t conformance.T, setup conformance.Setup) conformance.Cloud {
		// moto makes an account for any role that is assumed.
		target := awsestate.Target{Endpoint: endpoint, Region: regionName}
		target.Credentials.AccessKeyID, target.Credentials.SecretAccessKey = "testing", "testing"
		role := fmt.Sprintf("arn:aws:iam::%d:role/test", 200000000000+accounts.Add(1))
		target.Credentials = must(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(must(target.Config())(t)), role).Retrieve(t.Context()))(t)

		m := &moto{estate: newEstate(t, target, setup)}
		m.read = func() awsreach.Region {
			region, err := awsreach.Read(t.Context(), m.EC2)
			if err != nil {
				t.Errorf("Cannot read moto: %v", err)
			}
			return region
		}
		m.plugin.HTTPClient, m.account = m, configFor(endpoint, target.Credentials)
		return m
	}})
}

// moto has no hooks of its own, so they go around the plugin's HTTP client.
type moto struct {
	*estate
	hooks conformance.Hooks
}

func (m *moto) Hook(hooks conformance.Hooks) { m.hooks = hooks }

func (m *moto) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, err
	}
	write := !strings.HasPrefix(form.Get("Action"), "Describe") && !strings.HasPrefix(form.Get("Action"), "Get")
	if m.hooks.Before(write) {
		return nil, io.ErrUnexpectedEOF
	}
	response, err := http.DefaultClient.Do(request)
	if write && err == nil && response.StatusCode == http.StatusOK {
		m.hooks.AfterWrite()
	}
	return response, err
}
