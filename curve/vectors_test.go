package curve

import (
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func curveOf(v Case) *Curve {
	name, _, _ := strings.Cut(v["section"], ",")
	if c := map[string]*Curve{"EB": P224(), "EC": P256(), "ED": P384(), "EE": P521()}[name[:2]]; c != nil {
		return c
	}
	c, _ := ByName(name)
	return c
}

// eachVector runs f on each case by itself. A software adapter takes a sample.
func eachVector(t *testing.T, cases []Case, f func(t *testing.T, dev *device.Device, c *Curve, v Case)) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, v := range Sample(dev, 24, cases) {
			f(t, dev, curveOf(v), v)
		}
	})
}

// pointOf does not cut coordinates that are too wide.
func pointOf(c *Curve, v Case, prefix string) *device.Batch {
	return Batch(slices.Concat([]byte{4}, v.Padded(prefix+"x", c.get().Size), v.Padded(prefix+"y", c.get().Size)))
}

func TestNISTKeys(t *testing.T) {
	eachVector(t, Cases(t, "ecdsa/KeyPair.rsp", "Qy", 27), func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		out := Batch()
		require.NoError(t, c.PublicKeys(t.Context(), dev, out, Batch(v.Bytes("d"))))
		require.Equal(t, pointOf(c, v, "Q").At(0), out.At(0))
	})
	eachVector(t, Cases(t, "ecdsa/PKV.rsp", "Result", 32), func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		err := c.ScalarMult(t.Context(), dev, Batch(), Batch([]byte{1}), pointOf(c, v, "Q"))
		require.True(t, v.Passes() && err == nil || !v.Passes() && errors.Is(err, ErrPoint), "%v: %v", v, err)
	})
}

func TestNISTKeyAgreement(t *testing.T) {
	eachVector(t, Cases(t, "ecdh/KAS_ECC_CDH_PrimitiveTest.txt", "ZIUT", 67), func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		out := Batch()
		require.NoError(t, c.ECDH(t.Context(), dev, out, Batch(v.Bytes("dIUT")), pointOf(c, v, "QCAVS")))
		require.Equal(t, v.Padded("ZIUT", c.get().Size), out.At(0))
	})
	eachVector(t, Cases(t, "ecdh/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_init.fax", "Result", 80), func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		d, z, own := Batch(v.Bytes("dsIUT")), Batch(), Batch()
		require.NoError(t, call.Fatal(c.ECDH(t.Context(), dev, z, d, pointOf(c, v, "QsCAVS"))))
		require.NoError(t, call.Fatal(c.PublicKeys(t.Context(), dev, own, d)))
		require.Equal(t, v.Passes(), slices.Equal(own.At(0), pointOf(c, v, "QsIUT").At(0)) && slices.Equal(z.At(0), v.Padded("Z", c.get().Size)), v)
	})
}

func TestNISTSignatures(t *testing.T) {
	eachVector(t, Cases(t, "ecdsa/SigGen.txt", "S", 200), func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		h, digest := v.Hash("section", v.Bytes("Msg"))
		sigs, o := Batch(), &signOperation{dev: dev, nonces: dss.Nonces{Given: func(_ int, dst []byte) { program.Align(dst, v.Bytes("k")) }}}
		require.NoError(t, o.run(t.Context(), c, sigs, Batch(v.Bytes("d")), Batch(digest), &Options{Hash: h, Deterministic: true}))
		require.Equal(t, der(v.Int("R"), v.Int("S")), sigs.At(0))
	})
	verify := func(t *testing.T, dev *device.Device, c *Curve, v Case) {
		h, digest := v.Hash("section", v.Bytes("Msg"))
		err := c.Verify(t.Context(), dev, pointOf(c, v, "Q"), Batch(digest), Batch(der(v.Int("R"), v.Int("S"))), h)
		require.NoError(t, call.Fatal(err))
		require.Equal(t, v["Result"] == "" || v.Passes(), err == nil, v)
	}
	eachVector(t, Cases(t, "ecdsa/SigVer.rsp", "Result", 200), verify)
	eachVector(t, Cases(t, "ecdsa/secp256k1_SigGen.txt", "S", 750), verify)
}

func TestRFC6979(t *testing.T) {
	// A case that must fail has its Result after its Output, so the text is read for those.
	text := Vectors(t, "ecdsa/evppkey_ecdsa_rfc6979.txt")
	cases := Cases(t, "ecdsa/evppkey_ecdsa_rfc6979.txt", "Output", 81)
	blocks := strings.Split(text, "\nOutput")[1:]
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for i, v := range cases {
			block, _ := pem.Decode([]byte(v[v["PrivateKey"]]))
			parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
			require.NoError(t, err)
			key, err := NewKey(dev, parsed.(*ecdsa.PrivateKey))
			require.NoError(t, err)
			message := []byte(strings.Trim(v["Input"], `"`))
			if i%3 == 0 {
				h, digest := v.Hash("DigestSign", message)
				sig, err := key.Sign(nil, digest, &Options{Hash: h, Deterministic: true})
				require.NoError(t, err)
				require.Equal(t, v.Bytes("Output"), sig)
				continue
			}
			h, digest := v.Hash("DigestVerify", message)
			err = key.curve.Verify(t.Context(), dev, Batch(key.public), Batch(digest), Batch(v.Bytes("Output")), h)
			require.Equal(t, strings.Contains(blocks[i], "VERIFY_ERROR"), errors.Is(err, ErrSignature), err)
			require.NoError(t, call.Fatal(err))
		}
	})
}
