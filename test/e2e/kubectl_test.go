package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// awaitTable waits until kubectl prints as many rows as are given, and among
// them, for each, one that holds its cells.
func (s *story) awaitTable(args []string, rows ...[]string) {
	s.Helper()
	s.await(fmt.Sprintf("kubectl %s to show %q", strings.Join(args, " "), rows), func() error {
		table := s.kubectl(append(args, "--no-headers")...)
		lines := slices.DeleteFunc(strings.Split(table, "\n"), func(line string) bool { return line == "" })
		for _, row := range rows {
			if i := slices.IndexFunc(lines, func(line string) bool { return containsAll(line, row...) }); i >= 0 {
				lines = slices.Delete(lines, i, i+1)
			} else {
				return fmt.Errorf("%q is not in:\n%s", row, table)
			}
		}
		if len(lines) > 0 {
			return fmt.Errorf("it also shows %q", lines)
		}
		return nil
	})
}

func TestKubectlShowsWhatMatters(t *testing.T) {
	s := begin(t)
	aws := s.onMoto()
	shop := aws.openShop("")
	shop.protect()
	get := func(args ...string) []string { return append([]string{"get", "-n", shop.namespace}, args...) }
	web, db := shop.web.Address.String(), shop.db.Address.String()

	s.awaitTable(get("cpa", aws.account.Name), []string{"True", "AWS", aws.number, " 2 ", "Current"})
	s.awaitTable(get("grant", shop.grant.Name), []string{"True", aws.account.Name, shop.namespace, "Exclusive", " 2 "})
	s.awaitTable(get("tnp"), []string{"db", "True", " 1 ", "Enforced"})
	s.awaitTable(get("sg"), []string{"db-", "True", "AWS", " 1 "})
	s.awaitTable(get("vm"), []string{shop.web.vm, "web", "running", web, "false"}, []string{shop.db.vm, db, "true", `["db"]`})
	s.awaitTable(get("vm", "-l", "app=web"), []string{shop.web.vm})
	s.awaitTable(get("nic"), []string{shop.web.ID, web, shop.web.vm}, []string{shop.db.ID, db, shop.db.vm})
	s.awaitTable(get("inventory"), []string{"virtualmachine"}, []string{"virtualmachine"}, []string{"networkinterface"}, []string{"networkinterface"})

	all := s.kubectl(get("selvage")...)
	if !containsAll(all, "clusterproviderconfig.", "cloudprovideraccount.", "cloudentityselector.", "tenantnetworkpolicy.", "securitygroup.", "virtualmachine.", "networkinterface.") {
		t.Errorf("kubectl get selvage leaves out a kind:\n%s", all)
	}
}
