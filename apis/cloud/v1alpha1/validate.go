package v1alpha1

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Validate reports what a CRD's schema cannot afford to check, and every CIDR
// that does not parse. The admission policy in cluster/admission.yaml refuses
// the same mistakes, but a cluster may not have it. The error names the first
// few fields at fault, relative to the policy.
func (s PolicySpec) Validate() error {
	return firstFew(append(s.VMSelector.validate(field.NewPath("vmSelector")), s.validate(nil)...))
}

// Validate is PolicySpec.Validate for rules that stand alone at path. If it
// returns nil, netip.ParsePrefix accepts each of their CIDRs.
func (r Rules) Validate(path *field.Path) error {
	return firstFew(r.validate(path))
}

// firstFew keeps an error short enough for a condition's message.
func firstFew(errs field.ErrorList) error {
	return errs[:min(len(errs), 5)].ToAggregate()
}

func (r Rules) validate(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, rule := range r.Ingress {
		for j, peer := range rule.From {
			errs = append(errs, peer.validate(path.Child("ingress").Index(i).Child("from").Index(j))...)
		}
	}
	for i, rule := range r.Egress {
		for j, peer := range rule.To {
			errs = append(errs, peer.validate(path.Child("egress").Index(i).Child("to").Index(j))...)
		}
	}
	return errs
}

func (p Peer) validate(path *field.Path) field.ErrorList {
	errs := p.IPBlock.validate(path.Child("ipBlock"))
	errs = append(errs, p.VMSelector.validate(path.Child("vmSelector"))...)
	errs = append(errs, p.ServiceSelector.validate(path.Child("serviceSelector"))...)
	return append(errs, p.NamespaceSelector.validate(path.Child("namespaceSelector"))...)
}

func (b *IPBlock) validate(path *field.Path) field.ErrorList {
	if b == nil {
		return nil
	}
	block, err := b.CIDR.parse(path.Child("cidr"))
	if err != nil {
		return field.ErrorList{err}
	}
	var errs field.ErrorList
	for i, cidr := range b.Except {
		at := path.Child("except").Index(i)
		switch except, err := cidr.parse(at); {
		case err != nil:
			errs = append(errs, err)
		case except.Bits() <= block.Bits() || !block.Contains(except.Addr()):
			errs = append(errs, field.Invalid(at, cidr, "must be a smaller range inside "+string(b.CIDR)))
		}
	}
	return errs
}

func (c CIDR) parse(path *field.Path) (netip.Prefix, *field.Error) {
	prefix, err := netip.ParsePrefix(string(c))
	if err != nil || prefix.Addr().Is4In6() {
		return netip.Prefix{}, field.Invalid(path, c, "must be a CIDR such as 10.0.0.0/16 or 2001:db8::/64, with no leading zeros and no IPv4 inside IPv6")
	}
	return prefix, nil
}

func (s *Selector) validate(path *field.Path) field.ErrorList {
	if s == nil {
		return nil
	}
	var errs field.ErrorList
	for i, r := range s.MatchExpressions {
		at := path.Child("matchExpressions").Index(i).Child("values")
		switch compares := r.Operator == OperatorIn || r.Operator == OperatorNotIn; {
		case compares && len(r.Values) == 0:
			errs = append(errs, field.Required(at, "In and NotIn need at least one value"))
		case !compares && len(r.Values) > 0:
			errs = append(errs, field.Forbidden(at, "Exists and DoesNotExist take no values"))
		}
	}
	return errs
}
