package ed25519_test

import (
	"context"
	"crypto"
	stded25519 "crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/sync/errgroup"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/device"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleVerifyEach() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	messages := device.Repeat([]byte("hello"), 3)
	var private, public, sigs device.Batch
	check(ed25519.GenerateKeys(ctx, dev, &private, &public, 3))
	check(ed25519.SignEach(ctx, dev, &sigs, &private, messages, nil))

	sigs.At(1)[10] ^= 1
	err = ed25519.VerifyEach(ctx, dev, &public, messages, &sigs, nil)
	for i := range 3 {
		fmt.Println(device.ItemErr(err, i))
	}
	// Output:
	// <nil>
	// the signature is not valid
	// <nil>
}

const zoneFile = `
$ORIGIN example.org.
$TTL 3600
@    SOA  ns hostmaster 1 7200 900 1209600 300
@    NS   ns
ns   A    192.0.2.1
www  A    192.0.2.2
www  A    192.0.2.3
www  AAAA 2001:db8::2
$GENERATE 1-200 host$ A 198.51.100.$
`

// A Key is a [crypto.Signer], so github.com/miekg/dns signs with it as with any other key. Each record
// set has a goroutine, and the Key gathers their calls into batches.
func Example_dnssec() {
	dev, err := device.Open(context.Background(), nil)
	check(err)
	defer dev.Close()
	public, private, err := stded25519.GenerateKey(nil)
	check(err)
	key, err := ed25519.NewKey(dev, private)
	check(err)

	dnskey := &dns.DNSKEY{
		Hdr:   dns.RR_Header{Name: "example.org.", Rrtype: dns.TypeDNSKEY, Class: dns.ClassINET, Ttl: 3600},
		Flags: dns.ZONE | dns.SEP, Protocol: 3, Algorithm: dns.ED25519,
		PublicKey: base64.StdEncoding.EncodeToString(public),
	}
	sets := append(recordSets(zoneFile), []dns.RR{dnskey})
	rrsigs, err := signSets(key, dnskey, sets)
	check(err)

	for i, set := range sets {
		check(rrsigs[i].Verify(dnskey, set))
	}
	fmt.Println(len(rrsigs), "record sets signed and verified")
	// Output: 206 record sets signed and verified
}

// recordSets groups a zone's records by their name and type.
func recordSets(zone string) [][]dns.RR {
	sets := map[dns.Question][]dns.RR{}
	parser := dns.NewZoneParser(strings.NewReader(zone), "", "")
	for record, ok := parser.Next(); ok; record, ok = parser.Next() {
		owner := dns.Question{Name: record.Header().Name, Qtype: record.Header().Rrtype}
		sets[owner] = append(sets[owner], record)
	}
	check(parser.Err())
	return slices.Collect(maps.Values(sets))
}

// signSets returns each set's RRSIG record, which is good for 30 days.
func signSets(key crypto.Signer, dnskey *dns.DNSKEY, sets [][]dns.RR) ([]dns.RRSIG, error) {
	now := time.Now()
	rrsigs := slices.Repeat([]dns.RRSIG{{
		Algorithm: dns.ED25519, KeyTag: dnskey.KeyTag(), SignerName: dnskey.Hdr.Name,
		Inception: uint32(now.Unix()), Expiration: uint32(now.AddDate(0, 0, 30).Unix()),
	}}, len(sets))
	var group errgroup.Group
	group.SetLimit(50_000) // which bounds a batch
	for i, set := range sets {
		rrsigs[i].Hdr.Ttl = set[0].Header().Ttl
		group.Go(func() error { return rrsigs[i].Sign(key, set) })
	}
	return rrsigs, group.Wait()
}
