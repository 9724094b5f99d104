package platforms

func init() {
	defaultOperations = append(defaultOperations, "secp256k1-recover", "secp256k1-sign-recoverable", "secp256k1-schnorr-sign", "secp256k1-schnorr-verify")
}
