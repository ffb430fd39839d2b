package awssim_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func (f *fixture) always(fault awssim.Fault) {
	f.sim.BeforeCall(func(awssim.Call) awssim.Fault { return fault })
}

func TestTokenBuckets(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.sim.SetRateLimits(true)
		burst := func(e *awsestate.Estate, in *ec2.DescribeInstancesInput) int {
			for n := range 150 {
				if _, err := e.EC2.DescribeInstances(t.Context(), in); err != nil {
					f.want("RequestLimitExceeded", err)
					return n
				}
			}
			return 150
		}
		paged := &ec2.DescribeInstancesInput{MaxResults: aws.Int32(5)}
		equal(t, 100, burst(f.Estate, paged))
		equal(t, 0, burst(f.as(f.user.NewKey(), region), paged))
		equal(t, 50, burst(f.Estate, nil))
		equal(t, 100, burst(f.as(f.key, "eu-west-1"), paged))
		equal(t, 100, burst(f.as(f.sim.AddUser(otherAccount, "u").NewKey(), region), paged))
		equal(t, 150, burst(f.tester, paged))
		f.want(ok, errOf(f.EC2.DescribeVpcs(t.Context(), nil)))

		time.Sleep(time.Second)
		equal(t, 20, burst(f.Estate, paged))
		f.sim.SetRateLimits(false)
		equal(t, 150, burst(f.Estate, paged))
	})
}

func TestThrottleRate(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.sim.SetThrottleRate(0.3)
		throttled := 0
		for range 500 {
			if _, err := f.EC2.DescribeVpcs(t.Context(), nil); err != nil {
				f.want("RequestLimitExceeded", err)
				throttled++
			}
		}
		if throttled < 120 || throttled > 180 {
			t.Errorf("%d of 500 calls were throttled, want about 150", throttled)
		}
	})
}

func TestInjectedErrors(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		for _, tc := range []struct {
			fault            awssim.Fault
			ec2Code, stsCode string
			ec2Status        int
		}{
			{awssim.Throttle(), "RequestLimitExceeded", "Throttling", 503},
			{awssim.InternalError(), "InternalError", "InternalFailure", 500},
			{awssim.Refuse("Blocked"), "Blocked", "Blocked", 400},
		} {
			f.always(tc.fault)
			f.wantAccess(f.key, tc.ec2Code, tc.stsCode)
			f.refused(tc.ec2Code, func() error {
				err := f.allow(f.network.DefaultGroup, ssh)
				response, _ := errors.AsType[*smithyhttp.ResponseError](err)
				equal(t, tc.ec2Status, response.HTTPStatusCode())
				return err
			})
			f.want(ok, errOf(f.tester.EC2.DescribeVpcs(t.Context(), nil)))
		}
	})
}

func TestFaultOnPage(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.fleet(30)
		f.sim.SetMaxPageSize(10)
		f.sim.BeforeCall(awssim.OnPage("DescribeInstances", 3, awssim.Throttle()))
		ids, err := f.instanceIDs()
		f.want("RequestLimitExceeded", err)
		equal(t, 20, len(ids))
	})
}

func TestDroppedConnections(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		g := f.newGroup("g")
		for _, tc := range []struct {
			fault   awssim.Fault
			applied bool
		}{{awssim.DropRequest(), false}, {awssim.DropResponse(), true}} {
			f.sim.ResetCalls()
			f.always(tc.fault)
			if _, lost := errors.AsType[*smithyhttp.RequestSendError](f.allow(g, ssh)); !lost {
				t.Error("the client got a response")
			}
			f.sim.BeforeCall(nil)
			if calls := f.sim.Calls(); len(calls) != 1 || !calls[0].Dropped || calls[0].Applied() != tc.applied {
				t.Errorf("want one dropped call with Applied() = %t, got %+v", tc.applied, calls)
			}
			equal(t, tc.applied, len(f.group(g).IpPermissions) == 1)
		}
	})
}

func TestCallLog(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.sim.ResetCalls()
		g := f.newGroup("g")
		f.want(ok, f.allow(g, ssh))
		f.want("InvalidPermission.Duplicate", f.allow(g, ssh))
		f.group(g)

		product := f.sim.Calls().Product()
		equal(t, 4, len(f.sim.Calls()))
		equal(t, map[string]int{f.key.AccessKeyID: 3}, product.ByKey())
		equal(t, map[string]int{"AuthorizeSecurityGroupIngress": 2}, product.Writes().ByAction())
		equal(t, map[string]int{"DescribeSecurityGroups": 1}, product.Reads().ByAction())
		equal(t, g, product[1].Params.Get("GroupId"))
		equal(t, awssim.Call{
			Time: time.Now(), Service: "ec2", Action: "AuthorizeSecurityGroupIngress", Write: true, Page: 1, Params: product[1].Params,
			Account: account, Region: region, AccessKey: f.key.AccessKeyID, Principal: f.user.ARN(), Error: "InvalidPermission.Duplicate",
		}, product[1])
	})
}

func TestAfterWriteSeesEachWriteAlone(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		g := f.newGroup("g")
		f.sim.SetLag(time.Minute)
		var got, want []int
		f.sim.AfterWrite(func(c awssim.Call) {
			got = append(got, len(f.sim.Region(c.Account, c.Region).State().Groups[1].IpPermissions))
		})
		var writers sync.WaitGroup
		for n := range 40 {
			want = append(want, n+1)
			writers.Go(func() {
				r := awsestate.TCP(int32(n), anywhere)
				f.want(ok, f.allow(g, r))
				f.want("InvalidPermission.Duplicate", f.allow(g, r))
			})
		}
		writers.Wait()
		equal(t, want, got)
	})
}
