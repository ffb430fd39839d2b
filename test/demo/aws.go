package main

import (
	"context"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awsreach"
)

var shopSurvey = survey{
	sources:      []string{"internet", "bastion", "web", "api", "db", "reports"},
	destinations: []string{"web", "api", "db", "reports"},
	ports:        []int{22, 443, 5432, 8080},
}

// shopPolicies is what the examples allow. They leave the last VM alone, as it
// is another team's.
var shopPolicies = reach{
	{"internet", "web"}: {443},
	{"bastion", "web"}:  {22, 443},
	{"reports", "web"}:  {443},
	{"bastion", "api"}:  {22},
	{"web", "api"}:      {8080},
	{"bastion", "db"}:   {22},
	{"api", "db"}:       {5432},

	{"internet", "reports"}: shopSurvey.ports,
	{"bastion", "reports"}:  shopSurvey.ports,
	{"web", "reports"}:      shopSurvey.ports,
}

func threeTiersOnAWS(ctx context.Context, s stage) error {
	say("The shop has three VMs in one VPC: web, api and db. A fourth, reports, is another\n" +
		"team's. All share a security group that admits everything. These TCP ports are\n" +
		"open, by the rules that EC2 reports:")
	if err := s.shop.present(ctx, shopSurvey.everything()); err != nil {
		return err
	}

	say("The platform team connects the account, and grants the shop's VMs to its namespace.")
	if err := s.applyAt(ctx, "examples/aws", s.MotoURL); err != nil {
		return err
	}
	if err := s.wait(ctx, "--for=condition=Ready cloudprovideraccount/prod grant/shop-prod"); err != nil {
		return err
	}
	if err := s.show(ctx, "get cloudprovideraccounts,grants"); err != nil {
		return err
	}

	say("The shop's team applies a policy for each tier.")
	if err := s.show(ctx, "apply -f examples/shop"); err != nil {
		return err
	}
	if err := s.wait(ctx, "--for=condition=Ready -f examples/shop"); err != nil {
		return err
	}
	if err := s.wait(ctx, "--for=jsonpath={.status.isolated}=true virtualmachines --all -n shop"); err != nil {
		return err
	}
	for _, command := range []string{"get tenantnetworkpolicies -n shop", "get virtualmachines -n shop"} {
		if err := s.show(ctx, command); err != nil {
			return err
		}
	}

	say("Now EC2 admits only what the policies allow, and SSH from the bastions, which the\n" +
		"grant's baseline adds. The other team's VM has not been touched.")
	return s.shop.present(ctx, shopPolicies)
}

// A shop is the app's machines on the local AWS.
type shop struct {
	estate    *awsestate.Estate
	network   awsestate.Network
	wideOpen  string
	nics      map[string]string
	addresses map[string]netip.Addr
}

func buildShop(ctx context.Context, endpoint string) (*shop, error) {
	estate, err := awsestate.New(awsestate.Target{
		Endpoint: endpoint, Region: "us-west-2", Credentials: aws.Credentials{AccessKeyID: "example", SecretAccessKey: "example"},
	})
	if err != nil {
		return nil, err
	}
	network, err := estate.CreateNetwork(ctx, awsestate.NetworkSpec{Name: "prod"})
	if err != nil {
		return nil, err
	}
	open, err := estate.CreateGroup(ctx, network, awsestate.GroupSpec{
		Name: "wide-open", Ingress: []awsestate.Rule{{CIDR: netip.MustParsePrefix("0.0.0.0/0")}},
	})
	if err != nil {
		return nil, err
	}

	s := &shop{estate: estate, network: network, wideOpen: open, nics: map[string]string{}, addresses: map[string]netip.Addr{
		"internet": netip.MustParseAddr("203.0.113.7"),
		"bastion":  netip.MustParseAddr("10.0.255.10"),
	}}
	vms := map[string]netip.Addr{
		"web":     netip.MustParseAddr("10.0.1.10"),
		"api":     netip.MustParseAddr("10.0.2.10"),
		"db":      netip.MustParseAddr("10.0.3.10"),
		"reports": netip.MustParseAddr("10.0.9.10"),
	}
	for name, address := range vms {
		tags := map[string]string{"team": "shop", "tier": name}
		if name == "reports" {
			tags = map[string]string{"team": "finance", "tier": "db"}
		}
		if err := s.launch(ctx, name, address, tags); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// launch starts a VM that admits everything.
func (s *shop) launch(ctx context.Context, name string, address netip.Addr, tags map[string]string) error {
	vm, err := s.estate.Launch(ctx, s.network, awsestate.VMSpec{Name: name, Tags: tags, Groups: []string{s.wideOpen}, Address: address})
	if err != nil {
		return err
	}
	s.nics[name], s.addresses[name] = vm.NIC.ID, address
	return nil
}

// rules reads the security groups back from the cloud.
func (s *shop) rules(ctx context.Context) (*awsreach.Evaluator, error) {
	region, err := awsreach.Read(ctx, s.estate.EC2)
	if err != nil {
		return nil, err
	}
	return awsreach.New(region)
}

// present shows what the cloud admits.
func (s *shop) present(ctx context.Context, want reach) error {
	rules, err := s.rules(ctx)
	if err != nil {
		return err
	}
	return shopSurvey.present(shopSurvey.take(func(r route, port int) bool {
		source, isVM := s.nics[r.from]
		leaves := !isVM || rules.Outbound(source, s.addresses[r.to], awsreach.TCP(port))
		return leaves && rules.Inbound(s.nics[r.to], s.addresses[r.from], awsreach.TCP(port))
	}), want)
}
