package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	fileDeleteChild = 0x40 // FILE_DELETE_CHILD
	// rightsToChange are those that alter a file, the entries of a folder, or who may do so.
	rightsToChange = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | fileDeleteChild | windows.DELETE |
		windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_WRITE | windows.GENERIC_ALL
)

// systemAccounts can change any program on the machine anyway, or stand for a file's owner.
var systemAccounts = []string{
	"S-1-5-18",     // SYSTEM
	"S-1-5-32-544", // Administrators
	"S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464", // TrustedInstaller
	"S-1-3-4", // OWNER RIGHTS
}

// appContainers begins the SIDs of sandboxed apps and their capabilities. Such an app gets only
// the rights that its user has as well, so these admit no other user.
const appContainers = "S-1-15-"

// checkPrivate fails unless only the user, or the system's accounts, can change a file or a folder.
func checkPrivate(path string, _ fs.FileInfo, _ bool) error {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return fmt.Errorf("cannot read the access list of %s: %w", path, err)
	}
	if err := checkDescriptor(descriptor); err != nil {
		return fmt.Errorf("other users can write to %s (%w)", path, err)
	}
	return nil
}

// checkDescriptor fails if an account that is not trusted is the owner, or is granted a right to
// change. An entry that denies the right again does not make up for that.
func checkDescriptor(descriptor *windows.SECURITY_DESCRIPTOR) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	trusted := func(account *windows.SID) bool {
		name := account.String()
		return account.Equals(user.User.Sid) || slices.Contains(systemAccounts, name) || strings.HasPrefix(name, appContainers)
	}
	if descriptor == nil {
		return errNoAccessList
	}
	owner, _, err := descriptor.Owner()
	if err != nil || owner == nil {
		return errNoAccessList
	}
	if !trusted(owner) {
		return fmt.Errorf("it belongs to the account %v", owner)
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return errNoAccessList
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return err
		}
		forChildren := entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0 // which are checked in their turn
		if forChildren || entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE || entry.Mask&rightsToChange == 0 {
			continue
		}
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE {
			return fmt.Errorf("its access list has an entry of the unknown type %d", entry.Header.AceType)
		}
		if account := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); !trusted(account) {
			return fmt.Errorf("its access list lets the account %v change it", account)
		}
	}
	return nil
}

// errNoAccessList is the fault of a file that is open to all, as on FAT.
var errNoAccessList = errors.New("it has no owner or no access list")

// othersCanEnter is always true, since Windows lets users pass through folders that they cannot read.
func othersCanEnter(fs.FileInfo) bool { return true }

// makeFolder creates a folder that all users can read, and only this one and the system's accounts
// can change. Its content inherits that. Outside the profile, the parent's list would often let all write.
func makeFolder(path string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString(
		"D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FRFX;;;BU)")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	if err := windows.CreateDirectory(name, attributes); err != nil {
		return &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return nil
}
