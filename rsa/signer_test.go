package rsa_test

import (
	"context"
	"crypto"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

func signerOf(t testing.TB, dev *device.Device, name string) (crypto.Signer, *keyfile.Key) {
	file, err := keyfile.Read(testenv.Path(t, "testvectors", "keys", name+".pem"))
	require.NoError(t, err)
	var signer crypto.Signer
	if file.RSA != nil {
		signer, err = rsa.NewKey(dev, file.RSA)
	} else {
		signer, err = file.Curve.NewKey(dev, file.Scalar)
	}
	require.NoError(t, err)
	return signer, file
}

func selfSigned(signer crypto.Signer) (*x509.Certificate, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"example.com"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, signer.Public(), signer)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// serve starts a TLS server on loopback whose handshakes the signer signs.
func serve(signer crypto.Signer, certificate *x509.Certificate) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, tls.VersionName(r.TLS.Version))
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate.Raw}, PrivateKey: signer}}}
	server.StartTLS()
	return server
}

func get(url string, root *x509.Certificate, version uint16) (string, error) {
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "example.com", MaxVersion: version}
	config.RootCAs.AddCert(root)
	response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}).Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestSignersServeTLSAndSignCertificates(t *testing.T) {
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		for _, name := range []string{"rsa-1024", "p256"} {
			signer, _ := signerOf(t, dev, name)
			certificate, err := selfSigned(signer)
			require.NoError(t, err)
			require.NoError(t, certificate.CheckSignature(certificate.SignatureAlgorithm, certificate.RawTBSCertificate, certificate.Signature))
			server := serve(signer, certificate)
			var clients sync.WaitGroup
			for i := range 24 {
				version := []uint16{tls.VersionTLS12, tls.VersionTLS13}[i%2]
				clients.Go(func() {
					body, err := get(server.URL, certificate, version)
					assert.NoError(t, err)
					assert.Equal(t, tls.VersionName(version), body)
				})
			}
			clients.Wait()
			server.Close()
		}
	})
}

func TestSignersSignJWTs(t *testing.T) {
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		rsaKey, _ := signerOf(t, dev, "rsa-1024")
		curveKey, _ := signerOf(t, dev, "p256")
		var callers sync.WaitGroup
		for i := range 30 {
			method := []jwt.SigningMethod{jwt.SigningMethodRS256, jwt.SigningMethodPS256, jwt.SigningMethodES256}[i%3]
			opts := []crypto.SignerOpts{crypto.SHA256, &stdrsa.PSSOptions{Hash: crypto.SHA256, SaltLength: 32}, &curve.Options{P1363: true}}[i%3]
			signer, token := []crypto.Signer{rsaKey, rsaKey, curveKey}[i%3], jwt.NewWithClaims(method, jwt.MapClaims{"n": i})
			callers.Go(func() {
				text, _ := token.SigningString()
				digest := sha256.Sum256([]byte(text))
				sig, err := signer.Sign(nil, digest[:], opts)
				assert.NoError(t, err)
				_, err = jwt.Parse(text+"."+token.EncodeSegment(sig), func(*jwt.Token) (any, error) { return signer.Public(), nil })
				assert.NoError(t, err, method.Alg())
			})
		}
		callers.Wait()
	})
}

// BenchmarkSigner calls Sign on the default device from many goroutines, and from one beside crypto/rsa.
func BenchmarkSigner(b *testing.B) {
	dev, err := device.Open(context.Background(), nil)
	require.NoError(b, err)
	defer func() { _ = dev.Close() }()
	ours, file := signerOf(b, dev, "rsa-2048")
	file.RSA.Precompute()
	run := func(b *testing.B, signer crypto.Signer, goroutines, calls int) {
		var next atomic.Int64
		var callers sync.WaitGroup
		for range goroutines {
			callers.Go(func() {
				for i := next.Add(1); i <= int64(calls); i = next.Add(1) {
					digest := make([]byte, 32)
					_, _ = rand.Read(digest)
					sig, err := signer.Sign(nil, digest, crypto.SHA256)
					if err == nil && i%1024 == 1 {
						err = stdrsa.VerifyPKCS1v15(&file.RSA.PublicKey, crypto.SHA256, digest, sig)
					}
					if err != nil {
						b.Error(err)
					}
				}
			})
		}
		callers.Wait()
	}
	run(b, ours, 10_000, 20_000)
	require.NoError(b, call.Handle(dev).Engine().Settle(b.Context()))
	b.Run("10000 goroutines", func(b *testing.B) {
		run(b, ours, 10_000, b.N)
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "signatures/s")
	})
	b.Run("alone", func(b *testing.B) { run(b, ours, 1, b.N) })
	b.Run("crypto-rsa alone", func(b *testing.B) { run(b, file.RSA, 1, b.N) })
}
