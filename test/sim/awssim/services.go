package awssim

// A service is one of the Query APIs that the simulator answers.
type service struct {
	name    string // As in signatures and IAM actions.
	dialect dialect
	actions map[string]action
}

// A dialect holds the error codes in which EC2 differs from the other services.
type dialect struct {
	unsigned, unknownKey, badSignature, expired string
	throttled, internal                         string
}

var (
	ec2Dialect = dialect{
		unsigned: "AuthFailure", unknownKey: "AuthFailure", badSignature: "AuthFailure", expired: "RequestExpired",
		throttled: "RequestLimitExceeded", internal: "InternalError",
	}
	queryDialect = dialect{
		unsigned: "MissingAuthenticationToken", unknownKey: "InvalidClientTokenId", badSignature: "SignatureDoesNotMatch", expired: "ExpiredToken",
		throttled: "Throttling", internal: "InternalFailure",
	}
)

type action struct {
	run    handler
	write  bool
	bucket bucket // Zero if the action has no rate limit.
}

// A handler runs under the simulator's lock. A write's handler may fail at any
// point: its changes so far are rolled back.
type handler func(*request) (reply, error)

func read(run handler, b bucket) action  { return action{run: run, bucket: b} }
func write(run handler, b bucket) action { return action{run: run, bucket: b, write: true} }

const (
	serviceEC2 = "ec2"
	serviceSTS = "sts"
	serviceELB = "elasticloadbalancing"
	serviceRDS = "rds"
)

// services is keyed by API version, the one mark of its service that even an
// unsigned request carries.
var services = map[string]service{
	"2016-11-15": {serviceEC2, ec2Dialect, map[string]action{
		"DescribeInstances":           read(describeInstances, describeBucket),
		"DescribeManagedPrefixLists":  read(describeManagedPrefixLists, describeBucket),
		"DescribeNetworkInterfaces":   read(describeNetworkInterfaces, describeBucket),
		"DescribeSecurityGroups":      read(describeSecurityGroups, describeBucket),
		"DescribeVpcs":                read(describeVpcs, describeBucket),
		"GetManagedPrefixListEntries": read(getManagedPrefixListEntries, describeBucket),

		"CreateSecurityGroup":                        write(createSecurityGroup, mutateBucket),
		"DeleteSecurityGroup":                        write(deleteSecurityGroup, mutateBucket),
		"AuthorizeSecurityGroupIngress":              write(ingress.authorize, mutateBucket),
		"AuthorizeSecurityGroupEgress":               write(egress.authorize, mutateBucket),
		"RevokeSecurityGroupIngress":                 write(ingress.revoke, mutateBucket),
		"RevokeSecurityGroupEgress":                  write(egress.revoke, mutateBucket),
		"UpdateSecurityGroupRuleDescriptionsIngress": write(ingress.updateDescriptions, mutateBucket),
		"UpdateSecurityGroupRuleDescriptionsEgress":  write(egress.updateDescriptions, mutateBucket),

		"CreateNetworkInterface":          write(idempotent(createNetworkInterface), attachBucket),
		"AttachNetworkInterface":          write(attachNetworkInterface, attachBucket),
		"DetachNetworkInterface":          write(detachNetworkInterface, attachBucket),
		"ModifyNetworkInterfaceAttribute": write(modifyNetworkInterfaceAttribute, attachBucket),

		"CreateTags":         write(createTags, tagBucket),
		"DeleteTags":         write(deleteTags, tagBucket),
		"CreateVpc":          write(createVpc, mutateBucket),
		"CreateSubnet":       write(createSubnet, mutateBucket),
		"RunInstances":       write(idempotent(runInstances), launchBucket),
		"TerminateInstances": write(terminateInstances, attachBucket),
	}},
	"2011-06-15": {serviceSTS, queryDialect, map[string]action{
		"AssumeRole":                {run: assumeRole},
		"AssumeRoleWithWebIdentity": {run: assumeRoleWithWebIdentity},
		"GetCallerIdentity":         {run: getCallerIdentity},
	}},
	"2015-12-01": {serviceELB, queryDialect, map[string]action{
		"DescribeLoadBalancers": {run: describeLoadBalancers},
		"DescribeTags":          {run: describeLoadBalancerTags},
	}},
	"2014-10-31": {serviceRDS, queryDialect, map[string]action{
		"DescribeDBInstances": {run: describeDBInstances},
	}},
}

// idempotent answers a request that repeats a client token as it answered the
// first, and changes nothing.
func idempotent(run handler) handler {
	return func(q *request) (reply, error) {
		token := q.text("ClientToken")
		if token == "" {
			return run(q)
		}
		key := q.call.Action + " " + token
		if first, ok := q.region.replies[key]; ok {
			q.params = &params{} // The first request's were all read.
			return first, nil
		}
		body, err := run(q)
		if err != nil {
			return nil, err
		}
		if err := q.refuseUnread(); err != nil {
			return nil, err
		}
		q.region.replies[key] = body
		return body, nil
	}
}
