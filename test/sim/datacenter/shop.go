package datacenter

import (
	"context"
	"errors"
)

// OpenShop adds what the examples expect: the hosts esx1 and esx2, on ports
// xe-0/0/1 and xe-0/0/2 of each leaf; the shop's VM stock on esx1, in VLAN 110;
// and another team's VM ledger on esx2, in VLAN 200.
func (d *Datacenter) OpenShop(ctx context.Context) error {
	d.Cable("esx1", Switch)
	d.Cable("esx2", Switch)
	if err := errors.Join(d.AddHost(ctx, "esx1"), d.AddHost(ctx, "esx2"),
		d.AddPortGroup(ctx, Switch, "shop", Tag(110)), d.AddPortGroup(ctx, Switch, "finance", Tag(200))); err != nil {
		return err
	}
	return errors.Join(
		d.AddVM(ctx, "stock", "esx1", "shop"), d.SetAddress(ctx, "stock", "192.168.110.10"),
		d.TagVM(ctx, "stock", "team", "shop"), d.TagVM(ctx, "stock", "tier", "api"),
		d.AddVM(ctx, "ledger", "esx2", "finance"), d.TagVM(ctx, "ledger", "team", "finance"),
	)
}
