package rsa_test

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/rsa"
)

// A key and a certificate request for each machine of a fleet.
func ExampleGenerateKeys() {
	ctx := context.Background()
	dev := must(device.Open(ctx, nil))
	defer func() { _ = dev.Close() }()

	hosts := []string{"a.example", "b.example"}
	for i, key := range must(rsa.GenerateKeys(ctx, dev, 2048, len(hosts))) {
		der := must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: hosts[i : i+1]}, key))
		request := must(x509.ParseCertificateRequest(der))
		fmt.Println(request.DNSNames, key.N.BitLen(), request.CheckSignature() == nil)
	}
	// Output:
	// [a.example] 2048 true
	// [b.example] 2048 true
}
