package v1alpha1

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// Merged gives a kind the accessors that crossplane-runtime asks of every
// managed resource, without the fields behind them. These kinds' rules are
// merged with others', so they could not honour management policies, and they
// have no connection details.
type Merged struct{}

// GetManagementPolicies returns none, which means full control.
func (Merged) GetManagementPolicies() xpv2.ManagementPolicies { return nil }

// SetManagementPolicies does nothing.
func (Merged) SetManagementPolicies(xpv2.ManagementPolicies) {}

// GetWriteConnectionSecretToReference returns no Secret.
func (Merged) GetWriteConnectionSecretToReference() *xpv2.LocalSecretReference { return nil }

// SetWriteConnectionSecretToReference does nothing.
func (Merged) SetWriteConnectionSecretToReference(*xpv2.LocalSecretReference) {}

// GetCondition returns the condition of the given type.
func (a *CloudProviderAccount) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return a.Status.GetCondition(t)
}

// SetConditions sets the given conditions.
func (a *CloudProviderAccount) SetConditions(c ...xpv2.Condition) { a.Status.SetConditions(c...) }

// GetCondition returns the condition of the given type.
func (g *CloudEntitySelector) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return g.Status.GetCondition(t)
}

// SetConditions sets the given conditions.
func (g *CloudEntitySelector) SetConditions(c ...xpv2.Condition) { g.Status.SetConditions(c...) }

// GetCondition returns the condition of the given type.
func (g *SecurityGroup) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return g.Status.GetCondition(t)
}

// SetConditions sets the given conditions.
func (g *SecurityGroup) SetConditions(c ...xpv2.Condition) { g.Status.SetConditions(c...) }
