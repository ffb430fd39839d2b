package admission

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// holders are the kinds that hold rules.
var holders = map[string]struct {
	path     string
	manifest func(rules string) string
}{
	"TenantNetworkPolicy": {"spec.", policy},
	"SecurityGroup":       {"spec.forProvider.", func(rules string) string { return securityGroup("provider: AWS, " + rules) }},
	"CloudEntitySelector": {"spec.forProvider.baseline.", func(rules string) string { return grant(validGrant + ", baseline: {" + rules + "}") }},
}

func from(peers string) string  { return "ingress: [{from: [" + peers + "]}]" }
func ports(ports string) string { return "ingress: [{ports: [" + ports + "]}]" }

func block(cidr, except string) string {
	return from(fmt.Sprintf("{ipBlock: {cidr: %q, except: [%s]}}", cidr, except))
}

func requirement(r string) string { return from("{vmSelector: {matchExpressions: [" + r + "]}}") }

func times(n int, item string) string { return strings.Join(slices.Repeat([]string{item}, n), ",") }

const (
	peer0 = "ingress[0].from[0]"
	port0 = "ingress[0].ports[0]"

	notCanonical = "must be a CIDR with no leading zeros and no IPv4 inside IPv6"
	badValues    = peer0 + `.vmSelector.matchExpressions[0].values: ... In and NotIn need at least one value; Exists and DoesNotExist take none`
)

// fullBlock is a peer with as many exceptions as it may have.
var fullBlock = "{ipBlock: {cidr: 10.0.0.0/8, except: [" + times(64, "10.1.0.0/16") + "]}}"

// A refusal begins with the field's path from the holder's.
var ruleCases = map[string]struct{ rules, refusal string }{
	"NoRules":        {"", accepted},
	"AllowAll":       {"ingress: [{}], egress: [{to: [], ports: []}]", accepted},
	"Selectors":      {from("{vmSelector: {}}, {namespaceSelector: {}}, {namespaceSelector: {}, serviceSelector: {matchLabels: {cost center: R & D}}}"), accepted},
	"EmptyPeer":      {from("{}"), peer0 + ": ... set either ipBlock or selectors"},
	"MixedPeer":      {from("{vmSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}"), peer0 + ": ... set either ipBlock or selectors"},
	"VMsAndServices": {from("{vmSelector: {}, serviceSelector: {}}"), peer0 + ".serviceSelector: Invalid value"},

	"Requirements":           {requirement("{key: a, operator: In, values: [x]}, {key: b, operator: NotIn, values: ['']}, {key: c, operator: Exists}, {key: d, operator: DoesNotExist, values: []}"), accepted},
	"InWithoutValues":        {requirement("{key: a, operator: In}"), badValues},
	"NotInWithEmptyValues":   {requirement("{key: a, operator: NotIn, values: []}"), badValues},
	"ExistsWithValues":       {requirement("{key: a, operator: Exists, values: [x]}"), badValues},
	"DoesNotExistWithValues": {requirement("{key: a, operator: DoesNotExist, values: [x]}"), badValues},
	"UnknownOperator":        {requirement("{key: a, operator: Gt, values: ['1']}"), peer0 + ".vmSelector.matchExpressions[0].operator: Unsupported value"},

	"HostBits":          {block("10.1.2.3/16", "10.1.9.9/24, 10.1.0.0/17"), accepted},
	"Everywhere":        {block("0.0.0.0/0", "10.0.0.1/32"), accepted},
	"IPv6":              {block("2001:DB8::/32", "'2001:0db8:0000:0000:0000:0000:0000:0001/128'"), accepted},
	"NoLength":          {block("10.0.0.1", ""), peer0 + `.ipBlock.cidr: Invalid value: "10.0.0.1"`},
	"LengthTooLong":     {block("10.0.0.0/33", ""), peer0 + `.ipBlock.cidr: Invalid value: "10.0.0.0/33"`},
	"Zone":              {block("fe80::%eth0/64", ""), peer0 + `.ipBlock.cidr: Invalid value: "fe80::%eth0/64"`},
	"LeadingZero":       {block("010.0.0.0/8", ""), peer0 + `.ipBlock.cidr: ... ` + notCanonical},
	"LeadingZeroLength": {block("10.0.0.0/08", ""), peer0 + `.ipBlock.cidr: ... ` + notCanonical},
	"Mapped":            {block("::ffff:a00:0/104", ""), peer0 + `.ipBlock.cidr: ... ` + notCanonical},

	"ExceptMalformed":   {block("10.0.0.0/8", "10.1.0.0/16, nowhere"), peer0 + `.ipBlock.except[1]: Invalid value: "nowhere"`},
	"ExceptLeadingZero": {block("10.0.0.0/8", "10.01.0.0/16"), peer0 + `.ipBlock.except[0]: Invalid value: "10.01.0.0/16": ` + notCanonical},
	"ExceptMapped":      {block("::/0", "'::ffff:10.0.0.0/104'"), peer0 + `.ipBlock.except[0]: Invalid value: "::ffff:10.0.0.0/104": ` + notCanonical},
	"ExceptOutside":     {block("10.0.0.0/8", "11.0.0.0/16, 12.0.0.0/16"), peer0 + `.ipBlock.except[0]: Invalid value: "11.0.0.0/16": must be a smaller range inside 10.0.0.0/8`},
	"ExceptWholeBlock":  {block("10.0.0.0/8", "10.9.9.9/8"), peer0 + ".ipBlock.except[0]: Invalid value"},
	"ExceptWider":       {block("10.0.0.0/16", "10.0.0.0/8"), peer0 + ".ipBlock.except[0]: Invalid value"},
	"ExceptIPv4InIPv6":  {block("::/0", "10.0.0.0/8"), peer0 + ".ipBlock.except[0]: Invalid value"},
	"ExceptIPv6InIPv4":  {block("0.0.0.0/0", "'::/1'"), peer0 + ".ipBlock.except[0]: Invalid value"},
	"ExceptInEgress": {
		"egress: [{}, {to: [{vmSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8}}, {ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16, 11.0.0.0/16]}}]}]",
		"egress[1].to[2].ipBlock.except[1]: Invalid value",
	},

	"Ports":            {ports("{}, {port: 1}, {protocol: UDP, port: 53, endPort: 53}, {protocol: SCTP}, {protocol: ICMP}, {protocol: ICMPv6, icmp: {type: 0, code: 0}}"), accepted},
	"NamedPort":        {ports("{port: http}"), port0 + `.port: Invalid value: "string"`},
	"PortZero":         {ports("{port: 0}"), port0 + ".port: Invalid value: 0"},
	"PortTooHigh":      {ports("{port: 65536}"), port0 + ".port: Invalid value: 65536"},
	"EndPortBelowPort": {ports("{port: 80, endPort: 79}"), port0 + ".endPort: ... needs port, and must not be below it"},
	"EndPortAlone":     {ports("{endPort: 80}"), port0 + ".endPort: ... needs port"},
	"ICMPWithPort":     {ports("{protocol: ICMP, port: 8}"), port0 + ".port: ... ICMP has no ports"},
	"TCPWithICMPType":  {ports("{icmp: {type: 8}}"), port0 + ".icmp: ... needs protocol ICMP"},
	"UnknownProtocol":  {ports("{protocol: tcp}"), port0 + ".protocol: Unsupported value"},

	"EveryListFull": {
		fmt.Sprintf("ingress: [{from: [%s]}, %s], egress: [{to: [%s]}, %s]",
			times(256, fullBlock), times(255, "{ports: ["+times(64, "{port: 1}")+"]}"), times(256, "{vmSelector: {}}"), times(255, "{}")),
		accepted,
	},
	"LastExceptionOfAFullRule": {
		from(times(255, fullBlock) + ", {ipBlock: {cidr: 10.0.0.0/8, except: [" + times(63, "10.1.0.0/16") + ", 11.0.0.0/16]}}"),
		"ingress[0].from[255].ipBlock.except[63]: Invalid value",
	},
	"MoreExceptionsThanCELEvaluates": {"ingress: [" + times(4, "{from: ["+times(256, fullBlock)+"]}") + "]", accepted},

	"TooManyIngressRules": {"ingress: [" + times(257, "{}") + "]", "ingress: Too many: 257: must have at most 256 items"},
	"TooManyEgressRules":  {"egress: [" + times(257, "{}") + "]", "egress: Too many: 257: must have at most 256 items"},
	"TooManyPeers":        {from(times(257, "{vmSelector: {}}")), "ingress[0].from: Too many: 257: must have at most 256 items"},
	"TooManyPorts":        {ports(times(65, "{port: 1}")), "ingress[0].ports: Too many: 65: must have at most 64 items"},
	"TooManyExceptions":   {block("10.0.0.0/8", times(65, "10.1.0.0/16")), peer0 + ".ipBlock.except: Too many: 65: must have at most 64 items"},
}

func (k kubectl) testRules(t *testing.T) {
	for kind, h := range holders {
		for name, tc := range ruleCases {
			t.Run(kind+"/"+name, func(t *testing.T) {
				if tc.refusal != accepted {
					tc.refusal = h.path + tc.refusal
				}
				expect(t, k.try(t, h.manifest(tc.rules)), tc.refusal)
			})
		}
	}
}
