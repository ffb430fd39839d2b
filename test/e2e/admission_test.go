package e2e

import (
	"testing"

	"github.com/selvage-project/selvage/test/admission"
)

// It runs alone because its largest manifests take the API server seconds each.
func TestAdmission(t *testing.T) { admission.Run(t, beginAlone(t).box) }

func TestRefusedEditLeavesTheRulesInForce(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	db := shop.protect()

	aws.wantNoWrites(func() {
		for field, rule := range map[string]string{
			"ingress[0].from[0].ipBlock.cidr":      `{"from": [{"ipBlock": {"cidr": "10.0.0.0/33"}}]}`,
			"ingress[0].from[0].ipBlock.except[0]": `{"from": [{"ipBlock": {"cidr": "10.0.0.0/16", "except": ["10.1.0.0/24"]}}]}`,
			"ingress[0].ports[0].endPort":          `{"ports": [{"port": 90, "endPort": 80}]}`,
			"ingress[0].ports[0].port":             `{"ports": [{"port": "postgres"}]}`,
		} {
			_, err := s.box.Kubectl(s.ctx, "patch", "tnp", db.Name, "-n", db.Namespace, "--type=merge", "-p", `{"spec": {"ingress": [`+rule+`]}}`)
			if err == nil || !containsAll(err.Error(), "spec."+field) {
				t.Errorf("%s: want a refusal that names %s, got: %v", rule, field, err)
			}
		}
		aws.reconcile(1)
	})
	s.awaitReady(db)
	aws.wantFlows(shop.protected()...)
}
