package awssim_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

type tags = map[string]string

func TestTagRefusals(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		ctx, g := t.Context(), f.newGroup("g")
		for _, bad := range []tags{{"": "v"}, {"aws:k": "v"}, {strings.Repeat("é", 128): ""}, {"k": strings.Repeat("é", 257)}} {
			f.want("InvalidParameterValue", f.Tag(ctx, g, bad))
		}
		f.want("InvalidParameterValue", f.Untag(ctx, g, "aws:k"))
		f.want("InvalidID", f.Tag(ctx, "g", tags{"k": "v"}))
		f.refused("InvalidNetworkInterfaceID.NotFound", func() error {
			return errOf(f.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{g, "eni-0"}, Tags: []types.Tag{{Key: new("k")}}}))
		})

		fifty := tags{strings.Repeat("é", 127): strings.Repeat("é", 256)}
		for i := range 49 {
			fifty[strconv.Itoa(i)] = ""
		}
		f.want(ok, f.Tag(ctx, g, fifty))
		f.want(ok, f.Tag(ctx, g, tags{"0": "overwritten"}))
		f.want("TagLimitExceeded", f.Tag(ctx, g, tags{"one": "more"}))

		f.sim.SetQuotas(awssim.Quotas{TagsPerResource: 49})
		f.refused("TagLimitExceeded", func() error {
			return errOf(f.CreateGroup(ctx, f.network, awsestate.GroupSpec{Name: "tagged", Tags: fifty}))
		})
	})
}

func TestDeleteTags(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		ids := must(f.region.Launch(awssim.Fleet{Count: 1, Subnet: f.network.Subnet, Tags: func(int) tags {
			return tags{"aws:stack": "s", "a": "1", "b": "2", "c": "<3 & more>"}
		}}))
		left := func(remove ...types.Tag) tags {
			must(f.EC2.DeleteTags(t.Context(), &ec2.DeleteTagsInput{Resources: ids, Tags: remove}))
			got := tags{}
			for _, tag := range f.instance(ids[0]).Tags {
				got[*tag.Key] = *tag.Value
			}
			return got
		}
		equal(t, tags{"aws:stack": "s", "c": "<3 & more>"},
			left(types.Tag{Key: new("a")}, types.Tag{Key: new("b"), Value: new("2")}, types.Tag{Key: new("c"), Value: new("")}))
		equal(t, tags{"aws:stack": "s"}, left())
	})
}
