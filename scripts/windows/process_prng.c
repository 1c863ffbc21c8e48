// Rust's standard library gets random bytes from bcryptprimitives.dll, which Windows has and Wine 8 lacks.
// This stands in for it under Wine. It is never shipped.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
