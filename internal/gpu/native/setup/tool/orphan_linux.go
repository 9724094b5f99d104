package tool

import "syscall"

// endWithParent makes up for the terminal's signals, which do not reach another process group.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
