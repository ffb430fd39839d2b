package awssim

import (
	"cmp"
	"fmt"
	"maps"
)

var databasePager = pager{
	sizeParam: "MaxRecords", tokenParam: "Marker", least: 20, most: 100, absent: 100,
	badSize: "InvalidParameterValue", badToken: "InvalidParameterValue",
}

// A Database describes an RDS instance.
type Database struct {
	Name   string
	Engine string // "postgres" if empty.
	Port   int    // 5432 if zero.
	Subnet string
	Groups []string // The VPC's default group if empty.
	Tags   map[string]string
}

type database struct {
	name, arn, resourceID string
	engine, host          string
	port                  int
	nic                   *nic // As it was made; only its tags can change.
	tags                  tags
}

// AddDatabase adds a database and returns its ARN. As on AWS, nothing about its
// requester-managed interface says which database that belongs to.
func (r *Region) AddDatabase(spec Database) (string, error) {
	db := &database{
		name: spec.Name, arn: r.arn(serviceRDS, "db:"+spec.Name),
		engine: cmp.Or(spec.Engine, "postgres"), port: cmp.Or(spec.Port, 5432),
		host: fmt.Sprintf("%s.rds.%s.invalid", spec.Name, r.name), tags: maps.Clone(spec.Tags),
	}
	err := r.update(func() (err error) {
		if spec.Name == "" {
			return missing("Name")
		}
		if r.databases.get(db.name, latest) != nil {
			return refuse("DBInstanceAlreadyExists", "The database '%s' already exists", db.name)
		}
		db.resourceID = r.sim.newID("db")
		db.nic, err = r.newManagedNIC("amazon-rds", nicSpec{subnet: spec.Subnet, groups: spec.Groups, description: "RDSNetworkInterface"})
		if err != nil {
			return err
		}
		r.nics.put(db.nic.id, db.nic)
		r.databases.put(db.name, db)
		return nil
	})
	if err != nil {
		return "", err
	}
	return db.arn, nil
}

// RemoveDatabase deletes the database of that name and its interface.
func (r *Region) RemoveDatabase(name string) error {
	return r.update(func() error {
		db := r.databases.get(name, latest)
		if db == nil {
			return noSuchDatabase(name)
		}
		r.deleteNIC(db.nic)
		r.databases.delete(name)
		return nil
	})
}

func noSuchDatabase(name string) error {
	return refuse("DBInstanceNotFound", "The database '%s' does not exist", name)
}

func describeDBInstances(q *request) (reply, error) {
	id := q.text("DBInstanceIdentifier")
	page, next, err := paginate(q, databasePager, q.region.databases.all(q.view), func(db *database) bool {
		return id == "" || id == db.name || id == db.arn
	})
	if err == nil && id != "" && len(page) == 0 {
		return nil, noSuchDatabase(id)
	}
	return func(d *document) {
		listOf(d, "DBInstances", "DBInstance", page, d.database)
		d.optional("Marker", next)
	}, err
}

func (d *document) database(db *database) {
	d.text("DBInstanceIdentifier", db.name)
	d.text("DBInstanceArn", db.arn)
	d.text("DbiResourceId", db.resourceID)
	d.text("DBInstanceStatus", "available")
	d.text("Engine", db.engine)
	d.text("AvailabilityZone", db.nic.zone)
	d.element("Endpoint", func() {
		d.text("Address", db.host)
		d.number("Port", db.port)
	})
	d.element("DBSubnetGroup", func() {
		d.text("DBSubnetGroupName", db.name)
		d.text("VpcId", db.nic.vpc)
		listOf(d, "Subnets", "Subnet", one(db.nic.subnet), func(id string) {
			d.text("SubnetIdentifier", id)
			d.element("SubnetAvailabilityZone", func() { d.text("Name", db.nic.zone) })
			d.text("SubnetStatus", "Active")
		})
	})
	listOf(d, "VpcSecurityGroups", "VpcSecurityGroupMembership", db.nic.groupIDs(), func(id string) {
		d.text("VpcSecurityGroupId", id)
		d.text("Status", "active")
	})
	d.tagList("TagList", "Tag", db.tags)
}
