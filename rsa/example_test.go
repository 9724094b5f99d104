package rsa_test

import (
	"context"
	"crypto"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"math/big"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/rsa"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Signing many JSON Web Tokens in one call.
func ExampleKey_SignBatch() {
	ctx := context.Background()
	dev := must(device.Open(ctx, nil))
	defer dev.Close()
	key := must(rsa.NewKey(dev, must(stdrsa.GenerateKey(rand.Reader, 2048))))

	var tokens []string
	var digests, sigs device.Batch
	for user := range 100 {
		text := must(jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{"sub": fmt.Sprint("user-", user)}).SigningString())
		digest := sha256.Sum256([]byte(text))
		tokens = append(tokens, text)
		digests.Append(digest[:])
	}
	if err := key.SignBatch(ctx, &sigs, &digests, crypto.SHA256); err != nil {
		panic(err)
	}
	for i := range tokens {
		tokens[i] += "." + base64.RawURLEncoding.EncodeToString(sigs.At(i))
	}

	token := must(jwt.Parse(tokens[42], func(*jwt.Token) (any, error) { return key.Public(), nil }))
	fmt.Println(must(token.Claims.GetSubject()), token.Valid)
	// Output: user-42 true
}

// A TLS server whose concurrent handshakes share batches. A Key goes wherever a crypto.Signer does.
func ExampleKey_Sign() {
	dev := must(device.Open(context.Background(), nil))
	defer dev.Close()
	key := must(rsa.NewKey(dev, must(stdrsa.GenerateKey(rand.Reader, 2048))))

	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"example.com"}, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
	}))
	defer listener.Close()
	go func() {
		conn := must(listener.Accept())
		defer conn.Close()
		must(io.WriteString(conn, "hello"))
	}()

	roots := x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(certificate)))
	conn := must(tls.Dial("tcp", listener.Addr().String(), &tls.Config{RootCAs: roots, ServerName: "example.com"}))
	defer conn.Close()
	fmt.Println(string(must(io.ReadAll(conn))), tls.VersionName(conn.ConnectionState().Version))
	// Output: hello TLS 1.3
}
