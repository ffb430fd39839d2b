package awsreach

import "fmt"

// The IP protocols that have a name here.
const (
	ProtocolICMP   = 1
	ProtocolTCP    = 6
	ProtocolUDP    = 17
	ProtocolICMPv6 = 58
	ProtocolSCTP   = 132
)

// Traffic is the first packet of a connection, without its addresses.
type Traffic struct {
	Protocol   int // An IP protocol number.
	Port       int // The destination port. AWS looks at it only for TCP and UDP.
	Type, Code int // For ICMP and ICMPv6.
}

// TCP returns a connection to a TCP port.
func TCP(port int) Traffic { return Traffic{Protocol: ProtocolTCP, Port: port} }

// UDP returns a datagram to a UDP port.
func UDP(port int) Traffic { return Traffic{Protocol: ProtocolUDP, Port: port} }

// SCTP returns an association with an SCTP port.
func SCTP(port int) Traffic { return Traffic{Protocol: ProtocolSCTP, Port: port} }

// ICMP returns an ICMP message.
func ICMP(icmpType, code int) Traffic {
	return Traffic{Protocol: ProtocolICMP, Type: icmpType, Code: code}
}

// ICMPv6 returns an ICMPv6 message.
func ICMPv6(icmpType, code int) Traffic {
	return Traffic{Protocol: ProtocolICMPv6, Type: icmpType, Code: code}
}

func (t Traffic) String() string {
	if t.Protocol == ProtocolICMP || t.Protocol == ProtocolICMPv6 {
		return fmt.Sprintf("protocol %d type %d code %d", t.Protocol, t.Type, t.Code)
	}
	return fmt.Sprintf("protocol %d port %d", t.Protocol, t.Port)
}
