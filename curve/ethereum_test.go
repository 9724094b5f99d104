package curve_test

import (
	"cmp"
	"compress/gzip"
	"crypto"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Ethereum's public vectors. They are read by the example's code, and so test that too.

func unhex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	require.NoError(t, err)
	return data
}

// vectorFolder returns the folder that Vectors reads from, and skips the test as that does.
func vectorFolder(t *testing.T) fs.FS {
	Vectors(t, "README.md")
	return os.DirFS(cmp.Or(os.Getenv("PKGPU_VECTORS"), Path(t, "..", "shared", "vectors")))
}

func TestEthereumTransactions(t *testing.T) {
	type outcome struct{ Sender, Exception string }
	type transaction struct {
		Txbytes string
		Result  map[string]outcome
	}
	folder := vectorFolder(t)
	files, err := fs.Glob(folder, "ecrecover/ethereum-tests/*/*.json")
	require.NoError(t, err)
	require.Len(t, files, 91)
	transactions := map[string]transaction{}
	for _, file := range files {
		var named map[string]transaction
		require.NoError(t, json.Unmarshal([]byte(Vectors(t, file)), &named))
		for _, only := range named {
			transactions[file] = only
		}
	}
	require.Len(t, transactions, len(files))

	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for fork, lowS := range map[string]bool{"Frontier": false, "Istanbul": true} {
			digests, sigs, keys, names := Batch(), Batch(), Batch(), []string{}
			for name, tx := range transactions {
				want := tx.Result[fork]
				signed, sig, err := splitTransaction(unhex(t, tx.Txbytes), big.NewInt(1))
				switch {
				case strings.Contains(want.Exception, "RLP_"): // which says nothing of the signature
				case fork == "Frontier" && want.Sender == "" && tx.Result["Istanbul"].Sender != "": // EIP-155 came later
				case err != nil:
					require.Empty(t, want.Sender, name)
				default:
					digests.Append(keccak256(signed))
					sigs.Append(sig)
					names = append(names, name)
				}
			}
			require.Greater(t, len(names), 24)
			err := curve.Secp256k1().Recover(t.Context(), dev, keys, digests, sigs, &curve.Options{LowS: lowS})
			require.NoError(t, call.Fatal(err))
			for i, name := range names {
				if sender := transactions[name].Result[fork].Sender; sender != "" {
					require.NoError(t, device.ItemErr(err, i), "%s in %s", name, fork)
					require.Equal(t, sender, address(keys.At(i)), "%s in %s", name, fork)
				} else {
					require.ErrorIs(t, device.ItemErr(err, i), curve.ErrSignature, "%s in %s", name, fork)
				}
			}
		}
	})
}

// ethers signs by RFC 6979 with SHA-256, so signing must give the very same bytes.
func TestEthersTransactions(t *testing.T) {
	file, err := vectorFolder(t).Open("ecrecover/ethers-transaction.json.gz")
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	var cases []map[string]any
	require.NoError(t, json.NewDecoder(text).Decode(&cases))
	require.Len(t, cases, 597)

	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		ctx, c, private, digests, sigs := t.Context(), curve.Secp256k1(), Batch(), Batch(), Batch()
		for _, v := range Sample(dev, 8, cases) {
			column := func(name string) []byte { return unhex(t, v[name].(string)) }
			for _, kind := range []string{"Legacy", "Eip155", "Berlin", "London"} {
				chain := rlpNumber(rlpFields(column("unsignedLondon")[1:])[0])
				if kind == "Eip155" {
					chain = rlpNumber(rlpFields(column("unsignedEip155"))[6])
				}
				signed, sig, err := splitTransaction(column("signed"+kind), chain)
				require.NoError(t, err, v["name"])
				if chain.Sign() != 0 { // ethers writes that chain as no minimal number
					require.Equal(t, column("unsigned"+kind), signed, v["name"])
				}
				private.Append(column("privateKey"))
				digests.Append(keccak256(column("unsigned" + kind)))
				sigs.Append(sig)
			}
		}
		public, recovered, signed := Batch(), Batch(), Batch()
		require.NoError(t, c.PublicKeys(ctx, CPU(t), public, private))
		require.NoError(t, c.Recover(ctx, dev, recovered, digests, sigs, &curve.Options{LowS: true}))
		require.Equal(t, public.Bytes(), recovered.Bytes())
		require.NoError(t, c.Sign(ctx, dev, signed, private, digests, &curve.Options{Hash: crypto.SHA256, Deterministic: true, Recoverable: true}))
		require.Equal(t, sigs.Bytes(), signed.Bytes())
	})
}

func TestEthersAccounts(t *testing.T) {
	var accounts []struct{ PrivateKey, Address string }
	require.NoError(t, json.Unmarshal([]byte(Vectors(t, "ecrecover/ethers-accounts.json")), &accounts))
	require.Len(t, accounts, 172)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		accounts, private, sigs, keys := Sample(dev, 16, accounts), Batch(), Batch(), Batch()
		for _, account := range accounts {
			private.Append(unhex(t, account.PrivateKey))
		}
		digests := device.Repeat(keccak256(nil), len(accounts))
		require.NoError(t, curve.Secp256k1().Sign(t.Context(), dev, sigs, private, digests, &curve.Options{Recoverable: true}))
		require.NoError(t, curve.Secp256k1().Recover(t.Context(), dev, keys, digests, sigs, nil))
		for i, account := range accounts {
			require.Equal(t, strings.ToLower(account.Address), address(keys.At(i)))
		}
	})
}
