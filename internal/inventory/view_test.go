package inventory_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/inventory"
	"github.com/selvage-project/selvage/internal/policy"
)

func viewOf(account string, e *policy.Entity) inventory.View {
	return inventory.ViewOf(&policy.Snapshot{Account: account, Cloud: cloudv1.ProviderAWS}, []*policy.Holding{{Entity: e, Namespace: "a"}}, nil)
}

func TestOnlyHarmlessValidTagsBecomeLabels(t *testing.T) {
	vm := viewOf("prod", &policy.Entity{Kind: policy.VM, ID: "i-1", Name: "my db", Tags: map[string]string{
		"app": "db", "Cost Centre": "x", "owner": "R & D", "app.kubernetes.io/instance": "shop", cloudv1.KeyAccount: "other",
	}}).VMs[0]
	if diff := cmp.Diff(map[string]string{"app": "db", cloudv1.KeyCloud: "AWS", cloudv1.KeyAccount: "prod"}, vm.Labels); diff != "" {
		t.Errorf("Labels (-want +got):\n%s", diff)
	}
	if len(vm.Status.Tags) != 4 || vm.Status.Tags["owner"] != "R & D" {
		t.Errorf("Got the tags %v, want all but the reserved one, as they are.", vm.Status.Tags)
	}
}

// Users store these names, so they must stay the same in every release.
func TestNamesAreStableAndDifferByAccount(t *testing.T) {
	for account, want := range map[string]string{"prod": "i-0a1b-d8d00548", "test": "i-0a1b-b5a6489e"} {
		if got := viewOf(account, &policy.Entity{Kind: policy.VM, ID: "i-0a1b", Name: "db"}).VMs[0].Name; got != want {
			t.Errorf("In %s: got %s, want %s.", account, got, want)
		}
	}
}

func TestAnyNameInTheCloudGivesAValidName(t *testing.T) {
	for _, name := range []string{"", "--", "Shop_DB (ü)", strings.Repeat("a-", 200)} {
		got := viewOf("prod", &policy.Entity{Kind: policy.Database, ID: "arn:db", Name: name}).Services[0].Name
		if problems := validation.IsDNS1123Label(got); len(problems) > 0 {
			t.Errorf("%q gives %q: %v", name, got, problems)
		}
	}
}
