package platforms

func init() { defaultOperations = append(defaultOperations, "prime-256-test") }
