package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/selvage-project/selvage/test/sim/awsreach"
	"github.com/selvage-project/selvage/test/sim/azurereach"
	"github.com/selvage-project/selvage/test/sim/datacenter"
	"github.com/selvage-project/selvage/test/sim/gcpreach"
	"github.com/selvage-project/selvage/test/sim/shopclouds"
)

// The VMs of the orders service that a cloud filters for.
const (
	queueOnAWS = "queue"
	dbOnAzure  = "db (Azure)"
	jobOnGCP   = "job (GCP)"
)

var ordersSurvey = survey{
	sources:      []string{"web", "reports", queueOnAWS, dbOnAzure, jobOnGCP},
	destinations: []string{queueOnAWS, dbOnAzure, jobOnGCP},
	ports:        []int{22, 5432, 5671, 5672, 8080},
}

// ordersPolicy is what examples/orders allows, given the port on which Azure
// admits the service's own VMs and that on which the other clouds do.
func ordersPolicy(onAzure, elsewhere int) reach {
	want := reach{}
	for to, port := range map[string]int{queueOnAWS: elsewhere, dbOnAzure: onAzure, jobOnGCP: elsewhere} {
		want[route{"web", to}] = []int{5432, 8080}
		for _, from := range ordersSurvey.destinations {
			if from != to {
				want[route{from, to}] = []int{port}
			}
		}
	}
	return want
}

func onePolicyOnEveryCloud(ctx context.Context, s stage) error {
	clouds := shopclouds.Start()
	defer clouds.Close()

	say("The shop's orders service is spread out: a queue on AWS beside web and reports, a\n" +
		"database on Azure, a job on GCP, and a cache in vCenter, in VLAN 120 on esx1.\n" +
		"The platform team connects Azure and GCP.")
	if err := errors.Join(
		s.shop.launch(ctx, queueOnAWS, netip.MustParseAddr("10.0.4.10"), map[string]string{"team": "shop", "app": "orders"}),
		addCache(ctx, s.dc), connectClouds(ctx, s, clouds),
	); err != nil {
		return err
	}
	if err := s.show(ctx, `patch cloudprovideraccounts prod prod-azure --type=merge -p {"spec":{"forProvider":{"pollInterval":"5s"}}}`); err != nil {
		return err
	}
	if err := s.wait(ctx, "--for=condition=Ready grant/shop-prod-azure grant/shop-gcp-prod"); err != nil {
		return err
	}

	say("The shop's team applies one policy: web may call the service, and its VMs each other.")
	if err := s.show(ctx, "apply -f examples/orders"); err != nil {
		return err
	}
	say("Each cloud's own rules now say so, and the ports of esx1 carry the cache's VLAN.")
	if err := presentOrders(ctx, s.shop, clouds, ordersPolicy(5672, 5672)); err != nil {
		return err
	}
	if err := presentPorts(ctx, s.dc, vlans{1: 120, 2: 110}); err != nil {
		return err
	}

	say("Azure goes down. Once Selvage has noticed, the team moves port 5672 to 5671.")
	clouds.AzureDown.Store(true)
	if err := s.wait(ctx, "--for=condition=InventoryCurrent=false cloudprovideraccount/prod-azure"); err != nil {
		return err
	}
	for _, command := range []string{
		"get cloudprovideraccounts",
		`patch tenantnetworkpolicy orders -n shop --type=json -p [{"op":"replace","path":"/spec/ingress/1/ports/0/port","value":5671}]`,
	} {
		if err := s.show(ctx, command); err != nil {
			return err
		}
	}
	say("AWS and GCP follow, and admit the database at its last known address on the new\n" +
		"port. Azure keeps the rules that it had.")
	return presentOrders(ctx, s.shop, clouds, ordersPolicy(5672, 5671))
}

func addCache(ctx context.Context, dc *datacenter.Datacenter) error {
	if err := dc.AddPortGroup(ctx, datacenter.Switch, "orders", datacenter.Tag(120)); err != nil {
		return err
	}
	if err := dc.AddVM(ctx, "cache", "esx1", "orders"); err != nil {
		return err
	}
	return errors.Join(dc.SetAddress(ctx, "cache", "192.168.120.10"), dc.TagVM(ctx, "cache", "team", "shop"), dc.TagVM(ctx, "cache", "app", "orders"))
}

// connectClouds does what examples/README.md has a reader do.
func connectClouds(ctx context.Context, s stage, clouds *shopclouds.Clouds) error {
	if err := clouds.WriteCredentials(s.Dir); err != nil {
		return err
	}
	for secret, file := range map[string]string{"azure-credentials": shopclouds.AzureCredentialsFile, "gcp-credentials": shopclouds.GCPCredentialsFile} {
		if _, err := s.Kubectl(ctx, "create", "secret", "generic", secret, "-n", "crossplane-system", "--from-file=credentials="+filepath.Join(s.Dir, file)); err != nil {
			return err
		}
	}
	return errors.Join(
		s.applyAt(ctx, "examples/azure", clouds.Azure.URL, "# caBundle: BASE64", "caBundle: "+clouds.AzureCABundle()),
		s.applyAt(ctx, "examples/gcp", clouds.GCP.URL),
	)
}

// presentOrders waits until the three clouds admit what is wanted, and shows that.
func presentOrders(ctx context.Context, aws *shop, clouds *shopclouds.Clouds, want reach) error {
	var found reach
	err := until(ctx, func(ctx context.Context) (_ bool, err error) {
		found, err = surveyOrders(ctx, aws, clouds)
		return maps.EqualFunc(found, want, slices.Equal), err
	})
	if err != nil {
		return fmt.Errorf("the clouds admit %v, not %v: %w", found, want, err)
	}
	return ordersSurvey.present(found, want)
}

// surveyOrders asks the source's cloud whether a connection leaves, and the
// destination's whether it enters.
func surveyOrders(ctx context.Context, aws *shop, clouds *shopclouds.Clouds) (reach, error) {
	ec2, err := aws.rules(ctx)
	if err != nil {
		return nil, err
	}
	azure, gcp := azurereach.Read(clouds.Subscription.State()), clouds.Project.State()
	addresses := maps.Clone(aws.addresses)
	addresses[dbOnAzure], addresses[jobOnGCP] = clouds.Database.Addresses()[0], netip.MustParseAddr(clouds.Job.Interfaces[0].IPv4)

	admits := func(vm string, direction gcpreach.Direction, peer netip.Addr, port int) bool {
		switch outbound := direction == gcpreach.Egress; {
		case vm == dbOnAzure:
			return azure.Admits(clouds.Database.ID, outbound, peer, azurereach.TCP(port))
		case vm == jobOnGCP:
			return gcpreach.Admits(gcp, clouds.Job.Name, 0, gcpreach.Packet{Direction: direction, Peer: peer, Protocol: syscall.IPPROTO_TCP, Port: port})
		case outbound:
			return ec2.Outbound(aws.nics[vm], peer, awsreach.TCP(port))
		default:
			return ec2.Inbound(aws.nics[vm], peer, awsreach.TCP(port))
		}
	}
	return ordersSurvey.take(func(r route, port int) bool {
		return admits(r.from, gcpreach.Egress, addresses[r.to], port) && admits(r.to, gcpreach.Ingress, addresses[r.from], port)
	}), nil
}
