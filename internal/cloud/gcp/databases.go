package gcp

import (
	"context"

	"google.golang.org/api/sqladmin/v1"

	"github.com/selvage-project/selvage/internal/cloud"
	"github.com/selvage-project/selvage/internal/policy"
)

// databases lists Cloud SQL instances. Each goes by its connection name.
func (c *client) databases(ctx context.Context) (cloud.Listing, error) {
	instances, err := all(ctx, c, "sql.instances.list", c.sql.Instances.List(c.project),
		func(p *sqladmin.InstancesListResponse) page[*sqladmin.DatabaseInstance] {
			out := page[*sqladmin.DatabaseInstance]{items: p.Items, next: p.NextPageToken}
			for _, w := range p.Warnings {
				if w.Code == "REGION_UNREACHABLE" && (w.Region == "" || c.covers(w.Region)) {
					out.unreachable = append(out.unreachable, "regions/"+w.Region)
				}
			}
			return out
		})
	if err != nil {
		return cloud.Listing{}, err
	}
	var out cloud.Listing
	for _, instance := range instances {
		if !c.covers(instance.Region) {
			continue
		}
		db := &policy.Entity{
			Kind: policy.Database, ID: c.project + ":" + instance.Region + ":" + instance.Name, Name: instance.Name,
			Region: instance.Region, State: instance.State,
		}
		if settings := instance.Settings; settings != nil {
			if db.Tags = settings.UserLabels; settings.IpConfiguration != nil {
				db.Network = idOf(settings.IpConfiguration.PrivateNetwork)
			}
		}
		var private []string
		for _, address := range instance.IpAddresses {
			if address.Type == "PRIVATE" {
				private = append(private, address.IpAddress)
			}
		}
		locate(db, private)
		out.Entities = append(out.Entities, db)
	}
	return out, nil
}
