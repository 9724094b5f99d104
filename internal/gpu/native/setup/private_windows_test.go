package setup

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// descriptor parses SDDL.
func descriptor(t *testing.T, text string) *windows.SECURITY_DESCRIPTOR {
	parsed, err := windows.SecurityDescriptorFromString(text)
	require.NoError(t, err, text)
	return parsed
}

func currentUser(t *testing.T) string {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	require.NoError(t, err)
	return user.User.Sid.String()
}

func TestOnlyTrustedAccountsMayOwnOrChange(t *testing.T) {
	const stranger = "S-1-5-21-1-2-3-1234"
	user := currentUser(t)
	for _, text := range []string{
		"O:" + user + "D:(A;OICI;FA;;;" + user + ")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)", // a profile
		"O:BAD:(A;;FA;;;BA)(A;;0x1200a9;;;BU)(A;OICIIO;GA;;;CO)(D;;FA;;;WD)",
		"O:SYD:(A;;FA;;;S-1-15-3-1)",
	} {
		assert.NoError(t, checkDescriptor(descriptor(t, text)), text)
	}
	assert.ErrorContains(t, checkDescriptor(descriptor(t, "O:"+stranger+"D:(A;;FA;;;BA)")), "belongs to the account "+stranger)
	assert.ErrorIs(t, checkDescriptor(descriptor(t, "O:BA")), errNoAccessList)
	assert.ErrorIs(t, checkDescriptor(descriptor(t, "D:(A;;FA;;;BA)")), errNoAccessList)
	for _, right := range []string{"0x2", "0x4", "0x40", "SD", "WD", "WO", "GW", "GA"} {
		text := "O:BAD:(A;;FA;;;BA)(A;;" + right + ";;;" + stranger + ")"
		assert.ErrorContains(t, checkDescriptor(descriptor(t, text)), "lets the account "+stranger, right)
	}
}

func TestNothingOnTheWayMayBeOpenToOthers(t *testing.T) {
	for _, name := range []string{".", partLibrary, filepath.Join(partLibrary, libraryName())} {
		in, _ := localRelease(t)
		require.NoError(t, in.run(t.Context()))
		require.NoError(t, Skipped())
		path := filepath.Join(in.cache, name)
		list, _, err := descriptor(t, "D:(A;;FA;;;"+currentUser(t)+")(A;;FA;;;WD)").DACL()
		require.NoError(t, err)
		require.NoError(t, windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil))
		assert.ErrorContains(t, cacheError(t), "other users can write to "+path+" (")
	}
}

func TestTheEnvironmentDoesNotMoveSystem32(t *testing.T) {
	t.Setenv("SystemRoot", t.TempDir())
	t.Setenv("windir", t.TempDir())
	assert.True(t, systemHas("kernel32.dll"))
}
