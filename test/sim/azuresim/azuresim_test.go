package azuresim_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/selvage-project/selvage/test/sim/azuresim"
)

// A client calls a simulator directly, so that it can send what the SDK would not.
// test/conformance/azure calls it through the SDK.
type client struct {
	*testing.T
	*azuresim.Subscription
	sim   *azuresim.Sim
	token string
}

func newClient(t *testing.T) *client {
	c := &client{T: t, sim: azuresim.New(1)}
	c.Subscription = c.sim.AddSubscription()
	p := c.AddPrincipal(azuresim.Principal{})
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {"https://azure.test/.default"}, "client_id": {p.ClientID}, "client_secret": {p.Secret}}
	var reply struct {
		Token string `json:"access_token"`
	}
	body := c.call(http.MethodPost, "/"+azuresim.Tenant+"/oauth2/v2.0/token", form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	if err := json.Unmarshal([]byte(body), &reply); err != nil {
		t.Fatal(err)
	}
	c.token = reply.Token
	return c
}

// call returns the body of the reply. The header is a name and a value, if any.
func (c *client) call(method, path, body string, header ...string) string {
	r := httptest.NewRequestWithContext(c.Context(), method, "https://azure.test"+path+"?api-version=1", strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+c.token)
	if len(header) > 0 {
		r.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	c.sim.ServeHTTP(w, r)
	text, _ := io.ReadAll(w.Body) // A buffer does not fail.
	return string(text)
}

func (c *client) want(reply, part string) {
	c.Helper()
	if !strings.Contains(reply, part) {
		c.Errorf("Got %s, want %s in it.", reply, part)
	}
}

const groups = "Microsoft.Network/networkSecurityGroups"

// group returns a group with a valid rule for each string, whose fields then override its own.
func group(overrides ...string) string {
	var rules []string
	for i, fields := range overrides {
		rules = append(rules, fmt.Sprintf(`{"name": "r%d", "properties": {"priority": %d, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
			"sourceAddressPrefixes": ["10.0.0.0/8"], "destinationAddressPrefix": "*", "sourcePortRange": "*", "destinationPortRanges": ["80"], %s}}`, i, 100+i, fields))
	}
	return `{"location": "westeurope", "properties": {"securityRules": [` + strings.Join(rules, ",") + `]}}`
}

const valid = `"description": "x"`

func TestABadGroupIsRefusedWhole(t *testing.T) {
	for code, body := range map[string]string{
		"SecurityRuleConflict":                          group(valid, `"priority": 100`),
		"SecurityRuleInvalidPriority":                   group(`"priority": 4097`),
		"SecurityRuleInvalidProtocol":                   group(`"protocol": "Sctp"`),
		"SecurityRuleInvalidAddressPrefix":              group(`"sourceAddressPrefixes": ["10.0.0.1/8"]`),
		"OverlappingSubnetsNotPermittedInSecurityRule":  group(`"sourceAddressPrefixes": ["10.1.0.0/16", "10.0.0.0/8"]`),
		"FromDifferentAddressFamilies":                  group(`"destinationAddressPrefix": "fd00::1"`),
		"SecurityRuleParameterContainsUnsupportedValue": group(`"sourceAddressPrefixes": ["*"]`),
		"SecurityRuleParametersMissing":                 group(`"sourceAddressPrefixes": []`),
		"SecurityRuleContainsOverlappingPortRanges":     group(`"destinationPortRanges": ["80", "70-90"]`),
		"SecurityRuleCountLimitReached":                 group(valid, valid, valid),
		"SecurityRuleAddressPrefixCountLimitReached":    group(`"sourceAddressPrefixes": ["10.0.0.1", "10.0.0.3", "10.0.0.5"]`),
		"InvalidTagNameCharacters":                      `{"location": "westeurope", "tags": {"a/b": "c"}}`,
	} {
		t.Run(code, func(t *testing.T) {
			c := newClient(t)
			c.sim.Configure(func(s *azuresim.Settings) { s.RulesPerGroup, s.AddressesPerGroup = 2, 2 })
			c.want(c.call(http.MethodPut, c.ResourceID(groups, "g"), body), code)
			if len(c.State().Groups) > 0 {
				t.Error("The group was made.")
			}
		})
	}
}

func TestTimeAndRaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t)
		c.sim.Configure(func(s *azuresim.Settings) { s.OperationTime, s.Lag = 3*time.Second, 10*time.Second })
		id, list := c.ResourceID(groups, "g"), "/subscriptions/"+c.ID+"/providers/"+groups
		c.want(c.call(http.MethodPut, id, group(valid)), "Updating")
		c.want(c.call(http.MethodPut, id, group()), "RetryableErrorDueToAnotherOperation")
		time.Sleep(3 * time.Second)
		c.want(c.call(http.MethodGet, strings.ToUpper(id), ""), "Succeeded")
		c.want(c.call(http.MethodGet, list, ""), `"value":[]`)
		c.want(c.call(http.MethodPut, id, group(), "If-Match", `W/"old"`), "PreconditionFailed")
		c.want(c.call(http.MethodPut, id, group(), "If-None-Match", "*"), "PreconditionFailed")
		c.AddVM(azuresim.VMSpec{Name: "vm", Subnet: c.AddNetwork("net", netip.MustParsePrefix("10.1.0.0/16")), Group: id})
		c.want(c.call(http.MethodDelete, id, ""), "InUseNetworkSecurityGroupCannotBeDeleted")

		time.Sleep(time.Minute)
		for range 250 {
			c.want(c.call(http.MethodGet, list, ""), id)
		}
		c.want(c.call(http.MethodGet, list, ""), "SubscriptionRequestsThrottled")
		time.Sleep(azuresim.TokenLifetime)
		c.want(c.call(http.MethodGet, list, ""), "ExpiredAuthenticationToken")
	})
}
