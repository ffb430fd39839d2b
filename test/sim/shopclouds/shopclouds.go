// Package shopclouds is the example shop's Azure subscription and Google Cloud
// project, on simulators on loopback. Each has a network named prod that admits
// everything, and one VM with the tags team=shop and app=orders.
package shopclouds

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/selvage-project/selvage/test/sim/azuresim"
	"github.com/selvage-project/selvage/test/sim/gcpsim"
)

// The files that WriteCredentials writes.
const (
	AzureCredentialsFile = "azure-credentials.json"
	GCPCredentialsFile   = "gcp-credentials.json"
)

// Clouds is the two simulators and what the shop has in them.
type Clouds struct {
	// Azure serves TLS, and GCP plain HTTP.
	Azure, GCP *httptest.Server
	// AzureDown makes all of Azure answer 503.
	AzureDown atomic.Bool

	Subscription *azuresim.Subscription
	// Database is the NIC of the VM orders-db, in 10.1.0.0/16.
	Database azuresim.NIC

	Project *gcpsim.Project
	// Job is the VM orders-job, in 10.2.0.0/16.
	Job gcpsim.Instance
}

// Start serves both clouds until Close.
func Start() *Clouds {
	azure, gcp := azuresim.New(1), gcpsim.New()
	c := &Clouds{Subscription: azure.AddSubscription(), Project: gcp.Project("shop-prod")}
	tags := map[string]string{"team": "shop", "app": "orders"}

	_, c.Database = c.Subscription.AddVM(azuresim.VMSpec{
		Name: "orders-db", Tags: tags,
		Subnet: c.Subscription.AddNetwork("prod", netip.MustParsePrefix("10.1.0.0/16")),
		Group:  c.Subscription.AddGroup("wide-open", azuresim.Rule{Name: "in", Priority: 4000, Direction: azuresim.Inbound, Access: azuresim.Allow}),
	})

	network := c.Project.AddNetwork("prod", "10.2.0.0/16", "")
	c.Project.PutFirewall(gcpsim.Firewall{Name: "wide-open", Network: network, Allowed: []gcpsim.Service{{Protocol: "all"}}})
	c.Job = c.Project.AddInstance(gcpsim.Instance{Name: "orders-job", Labels: tags, Interfaces: []gcpsim.Interface{gcpsim.NIC(network, "10.2.0.10")}})

	c.GCP = httptest.NewServer(gcp)
	c.Azure = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.AzureDown.Load() {
			http.Error(w, "Service Unavailable", http.StatusServiceUnavailable)
			return
		}
		azure.ServeHTTP(w, r)
	}))
	return c
}

// Close stops the servers.
func (c *Clouds) Close() {
	c.Azure.Close()
	c.GCP.Close()
}

// AzureCABundle returns Azure's certificate as a manifest's caBundle holds it.
func (c *Clouds) AzureCABundle() string {
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Azure.Certificate().Raw}))
}

// WriteCredentials makes an identity in each cloud, and writes its file to a folder.
func (c *Clouds) WriteCredentials(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, AzureCredentialsFile), c.Subscription.AddPrincipal(azuresim.Principal{}).CredentialsFile(), 0o600),
		os.WriteFile(filepath.Join(dir, GCPCredentialsFile), c.Project.AddAccount("selvage").Key(), 0o600),
	)
}
