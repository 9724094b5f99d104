//go:build !purego

#include "textflag.h"

// One word of z += x·y. The high half of the word before comes in by the chain of carry flags, and
// the word of z by the chain of overflow flags.
#define WORD_AT(offset, before, high) \
	MULXQ offset(SI), R8, high; \
	ADCXQ before, R8;           \
	ADOXQ offset(DI), R8;       \
	MOVQ  R8, offset(DI)

#define FOUR_AT(offset) \
	WORD_AT(offset+0, BX, R9);  \
	WORD_AT(offset+8, R9, BX);  \
	WORD_AT(offset+16, BX, R9); \
	WORD_AT(offset+24, R9, BX)

// Clears AX and both flags.
#define BEGIN XORQ AX, AX

// Adds both flags to the carry in BX, which cannot overflow, and moves on by some words.
#define END(words) \
	ADCXQ AX, BX;         \
	ADOXQ AX, BX;         \
	ADDQ  $(8*words), SI; \
	ADDQ  $(8*words), DI; \
	SUBQ  $words, CX

// func addProductInAssembly(z, x words, y uint) (carry uint)
TEXT ·addProductInAssembly(SB), NOSPLIT, $0-64
	CMPB ·hasADX(SB), $0
	JNE  start
	JMP  ·addProductInGo(SB)

start:
	MOVQ z_base+0(FP), DI
	MOVQ z_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ y+48(FP), DX
	XORQ BX, BX

sixteen:
	CMPQ CX, $16
	JB   four
	BEGIN
	FOUR_AT(0)
	FOUR_AT(32)
	FOUR_AT(64)
	FOUR_AT(96)
	END(16)
	JMP  sixteen

four:
	CMPQ CX, $4
	JB   one
	BEGIN
	FOUR_AT(0)
	END(4)
	JMP  four

one:
	TESTQ CX, CX
	JZ    done
	MOVQ  BX, R9
	BEGIN
	WORD_AT(0, R9, BX)
	END(1)
	JMP   one

done:
	MOVQ BX, carry+56(FP)
	RET
