// Generate writes the known-answer files of the folder that it is run in.
package main

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

type row map[string]any

var source = rand.NewChaCha8([32]byte{})

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func random(bits int) *big.Int {
	data := make([]byte, bits/8)
	must(source.Read(data))
	data[0] |= 0x80
	return new(big.Int).SetBytes(data)
}

func fixed(x *big.Int, bits int) string {
	return hex.EncodeToString(x.FillBytes(make([]byte, (bits+7)/8)))
}

func write(name string, rows []row) {
	var text bytes.Buffer
	for _, r := range rows {
		text.Write(append(must(json.Marshal(r)), '\n'))
	}
	must(0, os.WriteFile(name+".jsonl", text.Bytes(), 0o666))
}

func main() {
	var powers, publicKeys, secrets, signatures []row
	for _, bits := range []int{8, 64, 192, 256, 256, 512, 1024} {
		base, exp, mod := random(bits), random(bits), random(bits)
		powers = append(powers, row{"base": base.Text(16), "exp": exp.Text(16), "mod": mod.Text(16), "id": fixed(new(big.Int).Exp(base, exp, mod), bits)})
	}
	for _, c := range []elliptic.Curve{elliptic.P224(), secp256k1.S256()} { //nolint:staticcheck // the interface that both curves have
		bits := c.Params().BitSize
		point := func(x, y *big.Int) string { return "04" + fixed(x, bits) + fixed(y, bits) }
		for range 3 {
			d := random(bits - 8)
			x, y := c.ScalarBaseMult(random(bits - 8).Bytes()) //nolint:staticcheck // crypto/ecdh has neither curve
			z, _ := c.ScalarMult(x, y, d.Bytes())              //nolint:staticcheck // as above
			own := point(c.ScalarBaseMult(d.Bytes()))          //nolint:staticcheck // as above
			publicKeys = append(publicKeys, row{"curve": c.Params().Name, "d": d.Text(16), "id": own})
			secrets = append(secrets, row{"curve": c.Params().Name, "d": d.Text(16), "peer": point(x, y), "id": fixed(z, bits)})
		}
	}
	for _, text := range []string{"", "abc", "naïve, \"quoted\""} {
		for _, hash := range []string{"sha1", "sha256", "sha512"} {
			openssl := exec.Command("openssl", "dgst", "-"+hash, "-sign", "keys/rsa-1024.pem")
			openssl.Stdin = strings.NewReader(text)
			signatures = append(signatures, row{"key": "keys/rsa-1024.pem", "hash": hash, "text": text, "id": hex.EncodeToString(must(openssl.Output()))})
		}
		block, _ := pem.Decode(must(os.ReadFile("keys/p224.pem")))
		key, digest := must(x509.ParsePKCS8PrivateKey(block.Bytes)).(*ecdsa.PrivateKey), sha256.Sum256([]byte(text))
		// With no randomness, crypto/ecdsa follows RFC 6979.
		signatures = append(signatures, row{"key": "keys/p224.pem", "msg": fmt.Sprintf("%x", text), "id": hex.EncodeToString(must(key.Sign(nil, digest[:], crypto.SHA256)))})
	}
	write("modexp", powers)
	write("pubkey", publicKeys)
	write("ecdh", secrets)
	write("sign", signatures)
	writeRecoveriesSumsAndSchnorr()
	writePrimes()
	writeCurve25519()
}
