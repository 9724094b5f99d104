package platforms

func init() {
	defaultOperations = append(defaultOperations, "x25519-ecdh", "x25519-pubkey", "ed25519-sign-each", "ed25519-verify", "ed25519-verify-zip215")
}
