package curve_test

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"golang.org/x/crypto/sha3"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
)

// block has a transaction from before EIP-155, one with a chain id, and two of type 2.
var block = []string{
	"f86c038504a817c800825208941406e05881e299367766d313e26c05564ec91bf788016345785d8a0000801ba04d6d1115fcbcb5822bc8669c6ad1dacc5ccf7c1bbbd54842d6c9c12ec5d5ca9ca00772df83988df5446fe487f8c895fb7067d420bb8b6051b55b76baf52ed918c2",
	"f86c048504a817c800825208949c12cfdc04c74584d787ac3d23772132c18524bc88016345785d8a00008026a0115ec687ccc68460f657565b92a5f19146d35e1edf4f36b6842a76817a49a74ba0570a05323bf0c712fe6b168acc83076d318d714dac88cbb57f59a10dc9576fd0",
	"02f8730105843b9aca008504a817c800825208941cc3adea40ebfd94433ac004777d68150cce9db488016345785d8a000080c001a00a6efcf8517aa2f6578230599188e932f72bc5018afd5ad49e57cdeeb6a64021a04a9f3ae030e1cfb863bd77b549a9b9b544ef6dc29f21198fe580ec86058edfeb",
	"02f8730106843b9aca008504a817c80082520894c942a06c127c2c18022677e888020afb174208d288016345785d8a000080c080a0e4bd83a346bc2c9e26bd87704f1a45e0a991da579e8a09b813a0f5e58dd2f2f5a0cb6296e0df4d6a732aea4286442c7350448c6285ebff9f6aeb22724fa21ff870",
}

// This finds the senders of a block of Ethereum transactions, with one call.
func ExampleCurve_Recover() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	const mainnet = 1
	var digests, sigs, keys device.Batch
	for _, text := range block {
		transaction, err := hex.DecodeString(text)
		check(err)
		signed, sig, err := splitTransaction(transaction, big.NewInt(mainnet))
		check(err)
		digests.Append(keccak256(signed))
		sigs.Append(sig)
	}

	err = curve.Secp256k1().Recover(ctx, dev, &keys, &digests, &sigs, &curve.Options{LowS: true}) // by EIP-2
	for i := range block {
		if err := device.ItemErr(err, i); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(address(keys.At(i)))
		}
	}
	// Output:
	// 0x2370c41c360916cab6e04fe5b59e2d775114d0d9
	// 0xd428d086f75910707075f4400240f4d9447cc045
	// 0x66445fdd58bc0750baaa7224b63e64b6d6fae5a9
	// the signature is not valid: s is above half of the group's order
}

func keccak256(data []byte) []byte {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(data)
	return hash.Sum(nil)
}

// address returns the last 20 bytes of the hash of a key's coordinates.
func address(key []byte) string { return fmt.Sprintf("%#x", keccak256(key[1:])[12:]) }

var errTransaction = errors.New("the transaction is malformed, or for another chain")

// splitTransaction returns the bytes that a transaction's sender signed, and r ‖ s ‖ v. It checks no
// more of the transaction than that takes.
func splitTransaction(transaction []byte, chain *big.Int) (signed, sig []byte, err error) {
	var kind []byte // a typed transaction begins with a small number, and the others with their list
	if len(transaction) > 0 && transaction[0] < rlpString {
		kind = transaction[:1]
	}
	fields := rlpFields(transaction[len(kind):])
	if len(fields) < 9 {
		return nil, nil, errTransaction
	}
	fields, last := fields[:len(fields)-3], fields[len(fields)-3:]
	v, r, s := rlpNumber(last[0]), rlpNumber(last[1]), rlpNumber(last[2])
	body := slices.Concat(fields...)

	switch {
	case kind != nil: // v is the recovery id, and the first field is the chain
		if rlpNumber(fields[0]).Cmp(chain) != 0 {
			return nil, nil, errTransaction
		}
	case v.Cmp(big.NewInt(35)) < 0:
		v.Sub(v, big.NewInt(27))
	default: // EIP-155: v = 35 + 2·chain + id, and the chain is signed in its place, with r = s = 0
		v.Sub(v, big.NewInt(35)).Sub(v, chain).Sub(v, chain)
		body = slices.Concat(body, rlpEncode(rlpString, chain.Bytes()), []byte{rlpString, rlpString})
	}
	if v.Sign() < 0 || v.BitLen() > 1 || r.BitLen() > 256 || s.BitLen() > 256 { // Ethereum has no ids 2 and 3
		return nil, nil, errTransaction
	}
	sig = make([]byte, 65)
	r.FillBytes(sig[:32])
	s.FillBytes(sig[32:64])
	v.FillBytes(sig[64:])
	return slices.Concat(kind, rlpEncode(rlpList, body)), sig, nil
}

// An item of RLP is a byte below rlpString, or a header and a content. The header is the kind plus
// a length of up to rlpShort, or else the kind plus rlpShort plus the size of a length that follows.
const rlpString, rlpList, rlpShort = 0x80, 0xc0, 55

func rlpEncode(kind byte, content []byte) []byte {
	switch length := big.NewInt(int64(len(content))).Bytes(); {
	case kind == rlpString && len(content) == 1 && content[0] < rlpString:
		return content
	case len(content) <= rlpShort:
		return slices.Concat([]byte{kind + byte(len(content))}, content)
	default:
		return slices.Concat([]byte{kind + rlpShort + byte(len(length))}, length, content)
	}
}

// rlpFirst returns the first item of data and its content, or nil if there is no whole one.
func rlpFirst(data []byte) (item, content []byte) {
	if len(data) == 0 {
		return nil, nil
	}
	if data[0] < rlpString {
		return data[:1], data[:1]
	}
	start, length := 1, int(data[0]&^rlpList)
	if length > rlpShort {
		start, length = start+length-rlpShort, 0
		for _, b := range data[1:min(start, len(data))] {
			length = min(length<<8|int(b), len(data))
		}
	}
	if start+length > len(data) {
		return nil, nil
	}
	return data[:start+length], data[start : start+length]
}

// rlpFields returns the items of a list, or nil if it is malformed.
func rlpFields(list []byte) (fields [][]byte) {
	for _, rest := rlpFirst(list); len(rest) > 0; {
		field, _ := rlpFirst(rest)
		if field == nil {
			return nil
		}
		fields, rest = append(fields, field), rest[len(field):]
	}
	return fields
}

func rlpNumber(item []byte) *big.Int {
	_, content := rlpFirst(item)
	return new(big.Int).SetBytes(content)
}
