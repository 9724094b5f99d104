// Go's runtime takes its random bytes from this DLL, which Wine 8 lacks.
#include <windows.h>

#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) {
	return size <= MAXDWORD && BCRYPT_SUCCESS(BCryptGenRandom(NULL, data, size, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}
